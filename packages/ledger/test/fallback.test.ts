import { expect, it } from "vitest";
import { cancel } from "../src/rules/decisions.ts";
import { fallBack } from "../src/rules/fallback.ts";
import { callsOf, PRICE, TestJob } from "./job.ts";

const DEARER = 3 * PRICE;
const withFallback = (count) =>
  new TestJob(count, PRICE, { fallback: { uses: { voices: ["spare"] }, calls: callsOf(count, DEARER, "spare") } });
const providersOf = (job) => [...job.snapshot.calls.values()].map(({ order }) => order.provider);

it("reserves the dearer price, and releases the difference at the first result", () => {
  const job = withFallback(2);
  expect(job.job.reserved).toBe(2 * DEARER);
  job.deliver(job.send());
  expect(job.job).toMatchObject({ charged: PRICE, reserved: PRICE });
});

it.for([
  ["provider_quota", "spare", "Pending"],
  ["unavailable", "spare", "Pending"],
  ["provider_auth", "studio", "Failed"],
  ["content_refused", "studio", "Failed"],
  ["unknown", "studio", "Uncertain"],
])("after %s, the call is with %s and the job is %s", ([kind, provider, status]) => {
  const job = withFallback(1);
  job.fail(job.send(), kind, { settings: { maxRetries: 0 } });
  expect([providersOf(job), job.job.status]).toEqual([[provider], status]);
});

it("moves whole, once its calls that are out have failed, and charges the fallback's price", () => {
  const job = withFallback(3);
  const [first, second] = [job.send(0), job.send(1)];
  job.fail(first, "provider_quota");
  expect(providersOf(job)).toEqual(["studio", "studio", "studio"]);
  job.fail(second, "provider_quota");
  expect(providersOf(job)).toEqual(["spare", "spare", "spare"]);
  for (const index of [0, 1, 2]) job.deliver(job.send(index));
  expect(job.job).toMatchObject({ charged: 3 * DEARER, reserved: 0, warnings: [{ code: "fell_back" }] });
});

it("stays if a call that was out delivers", () => {
  const job = withFallback(2);
  const [first, second] = [job.send(0), job.send(1)];
  job.fail(first, "provider_quota");
  job.deliver(second);
  expect([providersOf(job), job.job.fallback]).toEqual([["studio", "studio"], undefined]);
});

it("ignores a repeated report on a call that it has left", () => {
  const job = withFallback(1);
  const fence = job.send();
  job.fail(fence, "provider_quota");
  job.fail(fence, "provider_quota");
  expect([job.job.status, job.call().state]).toEqual(["Pending", "unsent"]);
});

it("moves only once, and never after a cancel", () => {
  const moved = withFallback(1);
  moved.fail(moved.send(), "provider_quota");
  moved.fail(moved.send(), "provider_quota");
  expect(moved.job).toMatchObject({ status: "Failed", charged: 0, reserved: 0 });

  const canceled = withFallback(1);
  canceled.apply((edit) => cancel(edit, "admin"));
  canceled.apply((edit) => fallBack(edit, "studio is down"));
  expect([providersOf(canceled), canceled.job.reserved]).toEqual([["studio"], 0]);
});
