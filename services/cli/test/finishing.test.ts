import { expect, it } from "vitest";
import { fieldsOf } from "../src/remote/finishing.ts";

it("takes the manner of speaking from the front matter, unless an option gives it", async () => {
  const settings = { speed: 2, emotion: "sad", instructions: "Whisper." };
  expect(await fieldsOf(undefined, "a.md", settings, { emotion: "happy" })).toMatchObject({
    ...settings,
    emotion: "happy",
  });
});
