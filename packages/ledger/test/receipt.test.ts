import { expect, it } from "vitest";
import { postingsFor, ROW_FIGURES } from "../src/money/postings.ts";
import { nextActionOf, toReceipt } from "../src/receipt.ts";
import { ADMIN, cancel, erase, retry } from "../src/rules/decisions.ts";
import { expireFiles } from "../src/rules/expiry.ts";
import { callsOf, PRICE, TERMS, TestJob } from "./job.ts";

it("shows no savings for a canceled job, in its receipt or its usage, until it is retried", () => {
  const [first, second] = callsOf(2, PRICE);
  const reused = { ...second, entryId: "guest", files: [{ name: "2.wav" }], readAt: 1, origin: "old.wav" };
  const job = new TestJob(2, PRICE, { calls: [first, reused] });
  const savings = () => [
    toReceipt({ job: job.job, input: {} }, "").cost.saved,
    ...[...postingsFor([], [job.job]).values()].flatMap(({ amounts }) => amounts[ROW_FIGURES.indexOf("saved")] || []),
  ];

  expect(savings()).toEqual([0.001, PRICE]);
  job.apply((edit) => cancel(edit, ADMIN));
  expect(savings()).toEqual([0]);
  job.apply((edit) => retry(edit, ADMIN, TERMS));
  expect(savings()).toEqual([0.001, PRICE]);
});

it.for([
  ["erased", (edit) => erase(edit, ADMIN)],
  ["expired", (edit) => expireFiles(edit, edit.now)],
])("advises neither a download nor a retry once a job is %s", ([, empty]) => {
  const [succeeded, failed] = [0, 1].map(() => new TestJob(1, PRICE, { webhook: undefined }));
  succeeded.deliver(succeeded.send());
  failed.fail(failed.send(), "provider_quota");
  const advice = () => [succeeded, failed].map(({ job }) => nextActionOf(job, { isAdmin: true }));

  expect(advice()).toEqual(["fetch_outputs", "retry"]);
  for (const job of [succeeded, failed]) job.apply(empty);
  expect(advice()).toEqual(["fix_and_resubmit", "fix_and_resubmit"]);
});
