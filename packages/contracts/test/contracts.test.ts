import { expect, it } from "vitest";
import { canonicalJson } from "../src/canonical-json.ts";
import { priceOf } from "../src/orders.ts";
import { check } from "../src/parse.ts";
import { SpeechRequest } from "../src/requests.ts";
import { countChars, lengthObjection } from "../src/text.ts";

it("names each bad field of a request in plain words", () => {
  expect(check(SpeechRequest, { requestId: "a\n", text: 7, voiceId: "v", format: "ogg" }).errors).toEqual([
    { path: "requestId", message: "holds a control character; remove it" },
    { path: "text", message: "must be a string" },
    { path: "format", message: "must be one of: wav, mp3" },
  ]);
});

it("counts characters as code points", () => {
  expect([countChars("夜🌙a"), lengthObjection("🌙🌙", 2)]).toEqual([3, undefined]);
});

it("rounds a price up, but not for the dust of floating point", () => {
  expect([priceOf(1, 0.001), priceOf(100, 0.07), priceOf(5, 0)]).toEqual([1, 7, 0]);
});

it("writes equal JSON whatever the order of its keys", () => {
  expect(canonicalJson({ b: [{ d: 1, c: undefined }], a: null })).toBe('{"a":null,"b":[{"d":1}]}');
});
