import { expect, it } from "vitest";
import { otherReaders } from "../src/operations/studio/cast.ts";

it("suggests a voice in the line's language where the line's own cannot read it", () => {
  const voices = [{ id: "narrator" }, { id: "guest" }, { id: "narrator_zh" }];
  const errors = [
    { reason: "bad_pause", line: 1 },
    { reason: "voice_cannot_read", line: 2, subject: "guest" },
  ];
  expect(otherReaders("Ana: Hello.\nBen: 你好。", errors, voices)).toEqual({ 2: "narrator_zh" });
});
