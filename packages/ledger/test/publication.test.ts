import { expect, it } from "vitest";
import { publicationOf } from "../src/records.ts";
import { abandon, approve, cancel, failIfOverdue, halt, resend, retry } from "../src/rules/decisions.ts";
import { beginPublication, failPublication, finishPublication } from "../src/rules/publication.ts";
import { stepsOf } from "../src/steps.ts";
import { failureOf, TERMS, TestJob } from "./job.ts";

const BILLING = { charged: true, writeOff: false };

function publishing() {
  const test = new TestJob(0, 0, { kind: "publish", channel: "channel.show" });
  const ticket = () => publicationOf(test.job).ticket;
  const begin = () => test.apply((edit) => beginPublication(edit, ticket()));
  function fail(kind) {
    begin();
    test.apply((edit) => failPublication(edit, ticket(), failureOf(kind)));
  }
  const steps = () => stepsOf(test.snapshot).flatMap(({ type }) => (type === "deliver" ? [] : type));
  return { test, begin, fail, steps };
}

it.for([
  ["provider_auth", 1, "Failed"],
  ["overloaded", 5, "Pending"],
  ["overloaded", 6, "Failed"],
  ["unknown", 6, "Uncertain"],
  ["throttled", 20, "Pending"],
] as const)("after %s, %i times, a publishing job is %s", ([kind, count, status]) => {
  const { test, fail, steps } = publishing();
  for (let at = 0; at < count; at++) fail(kind);
  expect([test.job.status, steps()]).toEqual([status, status === "Pending" ? ["publish"] : []]);
});

it("never calls a post failed while it may be public", () => {
  const { test, fail, steps } = publishing();
  fail("unknown");
  test.apply((edit) => cancel(edit, "admin"));
  expect(test.job.status).toBe("Uncertain");
  test.apply((edit) => resend(edit, "admin", TERMS, BILLING, () => false));
  expect(steps()).toEqual(["publish"]);
  fail("provider_auth");
  expect(test.job.status).toBe("Uncertain");
  test.apply((edit) => abandon(edit, "admin", BILLING));
  expect(test.job).toMatchObject({ status: "Failed", failure: { code: "abandoned" } });
});

it("sees an attempt to its end in spite of a cancel", () => {
  const { test, begin, steps } = publishing();
  begin();
  test.apply((edit) => cancel(edit, "admin"));
  expect(test.job.status).toBe("Pending");
  test.apply((edit) => finishPublication(edit, {}));
  expect([test.job.failure, steps()]).toEqual([undefined, ["assemble"]]);
});

it("is halted, overdue and retried as any job is", () => {
  const { test, steps } = publishing();
  test.apply((edit) => halt(edit, "restore"));
  expect(steps()).toEqual([]);
  test.apply((edit) => approve(edit, "awaiting_approval"));
  test.now += 25 * 3_600_000;
  test.apply(failIfOverdue);
  expect([test.job.status, steps()]).toEqual(["Failed", []]);
  test.apply((edit) => retry(edit, "key_1", TERMS));
  expect(steps()).toEqual(["publish"]);
});
