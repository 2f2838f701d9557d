import { forEachKind, JobKind } from "@onetake/contracts";
import { expect, it } from "vitest";
import { KINDS } from "../src/registry.ts";
import { VIEWS } from "../src/views.ts";

it("gives the console the view of every kind in the registry, and no other", () => {
  expect(VIEWS).toEqual(forEachKind((kind) => KINDS[kind].view));
});

it("names each kind's tool differently", () => {
  expect(new Set(JobKind.options.map((kind) => KINDS[kind].tool.name)).size).toBe(JobKind.options.length);
});
