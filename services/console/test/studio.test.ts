import { EpisodeContent } from "@onetake/contracts";
import { expect, it } from "vitest";
import { merge } from "../src/pages/studio/merge.ts";

// Each letter is a line.
it.for([
  ["abc", "Xbc", "abcY", "XbcY"],
  ["abc", "abX", "Yabc", "YabX"],
  ["abc", "aXc", "aYc", "aYXc"],
  ["abc", "abcX", "abcY", "abcYX"],
  ["abc", "aXc", "aXc", "aXc"],
  ["abc", "ac", "aYc", "aYc"],
  ["abc", "aXc", "ac", "aXc"],
  ["abc", "bc", "abY", "bY"],
])("merges two tabs' changes to %s, %s and %s, into %s", (scripts) => {
  const [base, mine, theirs, both] = scripts.map((lines) => EpisodeContent.parse({ script: [...lines].join("\n") }));
  expect(merge(base, mine, theirs)).toEqual(both);
});
