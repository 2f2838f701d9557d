import { Post, type PostOrder } from "@onetake/contracts";
import { z } from "zod";
import type { MediumRules } from "../../medium.ts";

const Result = z.object({ post: Post.optional() });

/** The result is a few bytes of JSON, which say where the post is. */
export const post: MediumRules<PostOrder> = {
  offeredIn: () => [],
  workToInspect: () => "headers",
  inspect: (_order, bytes) =>
    Promise.resolve({
      bytes,
      extension: "json",
      mediaType: "application/json",
      ...Result.parse(JSON.parse(bytes.toString())),
    }),
  billedUnits: () => undefined,
  warningsFor: () => [],
};
