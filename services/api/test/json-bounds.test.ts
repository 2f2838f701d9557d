import { expect, it } from "vitest";
import { checkBounds } from "../src/http/json-bounds.ts";

const nested = (depth: number) => "[".repeat(depth) + "]".repeat(depth);
const list = (count: number, entry = "0") => `[${Array(count).fill(entry).join()}]`;
const check = (json: string) => () => checkBounds(Buffer.from(json));

it.for([
  ["32 deep", nested(32), nested(33)],
  ["2,000 entries", list(2_000, "[0,0]"), list(2_001, "[0,0]")],
  ["200,000 values", list(100, list(1_999)), list(100, list(2_000))],
])("passes a body at the limit of %s, and names that limit past it", ([limit, inside, outside]) => {
  expect(check(inside)).not.toThrow();
  expect(check(outside)).toThrow(limit);
});

it("counts no bracket or comma inside a string", () => {
  expect(check(JSON.stringify({ text: '\\"[{,'.repeat(3_000) }))).not.toThrow();
});
