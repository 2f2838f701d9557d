import { switchNameOf } from "@onetake/catalogue";
import { Post } from "@onetake/contracts";
import { z } from "zod";
import { nameFile, storeFiles } from "../../files.ts";
import type { Kind } from "../../kind.ts";
import view from "./view.ts";

/** Publishes a draft that a person has approved, or edits its record, which then needs a person's yes of its own. */
export const publish: Kind<"publish", { post?: Post }> = {
  summary: "a draft",
  // The step that publishes leaves its result as the recipe.
  recipe: z.looseObject({ post: Post.optional() }),
  plan: ({ platform, task }) => ({
    calls: [],
    channel: switchNameOf(platform),
    recipe: {},
    needsApproval: task.action === "edit" || undefined,
  }),
  withFallbacks: () => undefined,
  uses: () => ({}),
  assemble(result, _calls, { storage, stemFor }) {
    const file = { bytes: Buffer.from(JSON.stringify(result)), extension: "json", mediaType: "application/json" };
    return storeFiles(storage, [nameFile({ ...file, post: result.post }, stemFor)]);
  },
  tool: {
    toResult: ([output]) =>
      output?.post
        ? { published_url: output.post.url, published_at: output.post.publishedAt }
        : { write_status: "written", affected_rows: 1, message: "The record is changed." },
  },
  view,
};
