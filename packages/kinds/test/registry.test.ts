import { forEachKind, JOB_REQUESTS, SubmittedKind, ToolKind } from "@onetake/contracts";
import { expect, it } from "vitest";
import { KINDS } from "../src/registry.ts";
import { VIEWS } from "../src/views.ts";

it("gives the console the view of every kind in the registry, and no other", () => {
  expect(VIEWS).toEqual(forEachKind((kind) => KINDS[kind].view));
});

it("names each kind's tool differently", () => {
  expect(new Set(ToolKind.options.map((kind) => KINDS[kind].tool.name)).size).toBe(ToolKind.options.length);
});

it.for(SubmittedKind.options)("shows an approver every field that changes what a %s job says or shows", (kind) => {
  const envelope = "requestId confirmExecution webhookUrl metadata basedOn reuse project savedSha256 customer runAt";
  const unshown = `${envelope} format gapSeconds loudness subtitles output`.split(" ");
  const { wordsField, orderFields } = VIEWS[kind];
  const fields = Object.keys(JOB_REQUESTS[kind].shape).filter((field) => !unshown.includes(field));
  expect([wordsField, ...Object.keys(orderFields)].sort()).toEqual(fields.sort());
});
