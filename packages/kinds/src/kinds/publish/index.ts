import { providerNameOf } from "@onetake/catalogue";
import { z } from "zod";
import type { Kind } from "../../kind.ts";
import view from "./view.ts";

/** Publishes a draft that a person has approved, or edits its record, which then needs a person's yes of its own. */
export const publish: Kind<"publish", object> = {
  summary: "a draft",
  medium: "post",
  recipe: z.object({}),
  plan: ({ platform, draftId, task }) => ({
    calls: [{ order: { medium: "post", provider: providerNameOf(platform), draftId, task }, units: 1, unitPrice: 0 }],
    recipe: {},
    needsApproval: task.action === "edit" || undefined,
  }),
  withFallbacks: () => undefined,
  uses: () => ({}),
  assemble: (_recipe, calls) => Promise.resolve({ files: calls.flatMap(({ files }) => files) }),
  tool: {
    toResult: ([output]) =>
      output?.post
        ? { published_url: output.post.url, published_at: output.post.publishedAt }
        : { write_status: "written", affected_rows: 1, message: "The record is changed." },
  },
  view,
};
