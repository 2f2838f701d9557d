import { expect, it } from "vitest";
import { mergeBudget, mergeList } from "../src/pages/keys/merge.ts";

it("changes only the parts of a budget that the person changed", () => {
  const shown = { period: "month", maxCost: 100, maxJobs: 10 } as const;
  const cut = { period: "week", maxCost: 1, maxJobs: 10 } as const;
  expect(mergeBudget({ ...shown, maxJobs: 20 }, shown, cut)).toEqual({ ...cut, maxJobs: 20 });
  expect(mergeBudget({ ...shown, period: "day" }, shown, cut)).toEqual({ ...cut, period: "day" });
  expect(mergeBudget({ period: "month", maxJobs: 5 }, null, cut)).toEqual({ ...cut, maxJobs: 5 });
  expect(mergeBudget({ period: "month", maxCost: 0 }, null, null)).toEqual({ period: "month", maxCost: 0 });
  expect(mergeBudget(null, { period: "week", maxJobs: 10 }, cut)).toEqual({ period: "week", maxCost: 1 });
  expect(mergeBudget(null, shown, shown)).toBeNull();
});

it("allows nothing again that someone else has taken off a list", () => {
  expect(mergeList(["a", "b", "c"], ["a", "b"], ["a", "d"])).toEqual(["a", "d", "c"]);
  expect(mergeList(["a", "b"], null, ["b", "c"])).toEqual(["b"]);
  expect(mergeList(["a"], ["a", "b"], null)).toEqual(["a"]);
});
