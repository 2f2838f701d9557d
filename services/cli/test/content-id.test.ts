import { expect, it } from "vitest";
import { contentId } from "../src/remote/content-id.ts";

// Side files name their jobs by this ID. If one changes, a saved file whose job has expired is bought again.
it.for([
  [
    { kind: "speech", text: "夜深了。", voiceId: "narrator_zh", format: "mp3" },
    "speech-8836e59197e466956282ba18dd8a9183",
  ],
  [
    { kind: "dialogue", script: "[A] One.", voiceMapping: { B: null, A: "narrator" }, format: "wav" },
    "dialogue-d78828cfd2a91eee9cabac581bfd6c40",
  ],
] as const)("keeps the requestId that format 1 gave to %j", ([content, id]) => {
  expect(contentId(content.kind, content)).toBe(id);
});
