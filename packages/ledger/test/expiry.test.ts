import { expect, it } from "vitest";
import { flawEntryOf } from "../src/memory/entries.ts";
import { recordBadAudio } from "../src/rules/bad-audio.ts";
import { retry } from "../src/rules/decisions.ts";
import { expireFiles, expirePieces } from "../src/rules/expiry.ts";
import { PRICE, SETTINGS, TERMS, TestJob } from "./job.ts";

const STATES = {
  queued: () => {},
  succeeded: (job) => job.deliver(job.send()),
  failed: (job) => job.fail(job.send(), "provider_quota"),
  uncertain: (job) => job.fail(job.send(), "unknown"),
};

function jobThatIs(state, more = {}) {
  const job = new TestJob(1, PRICE, { webhook: undefined, ...more });
  STATES[state](job);
  return job;
}

function expire(job, cutoff = job.now) {
  for (const rule of [expirePieces, expireFiles]) job.apply((edit) => rule(edit, cutoff));
  return { pieces: "piecesExpiredAt" in job.job, files: "expiredAt" in job.job };
}

it.for([
  ["succeeded", {}, { pieces: true, files: true }],
  ["failed", {}, { pieces: false, files: true }],
  ["queued", {}, { pieces: false, files: false }],
  ["uncertain", {}, { pieces: false, files: false }],
  ["succeeded", { needsReview: true }, { pieces: false, files: false }],
  ["succeeded", { webhook: { url: "https://example.com", baseUrl: "" } }, { pieces: false, files: false }],
])("of a job that is %s with %j, expires %j", ([state, more, expired]) => {
  expect(expire(jobThatIs(state, more))).toEqual(expired);
});

it("counts from the job's end, and not from its start", () => {
  const job = jobThatIs("queued");
  job.now += 5_000;
  job.deliver(job.send());
  expect(expire(job, job.now - 1)).toEqual({ pieces: false, files: false });
});

it("keeps the status and the charge, and says once that the files are gone", () => {
  const job = jobThatIs("succeeded");
  expire(job);
  expire(job);
  expect(job.job).toMatchObject({ status: "Succeeded", charged: PRICE, outputs: [], warnings: [{ code: "deleted" }] });
});

it("leaves nothing to retry", () => {
  const job = jobThatIs("failed");
  expire(job);
  expect(() => job.apply((edit) => retry(edit, "admin", TERMS))).toThrow(/expired/);
});

it("forgets a bad line with the job's files, since burying a job leaves the memory as it is", () => {
  const job = jobThatIs("queued");
  const fence = job.send();
  job.apply((edit) => recordBadAudio(edit, fence, { message: "It has no sound." }, SETTINGS));
  const isListed = () => flawEntryOf(job.job, job.call()) !== undefined;
  expect(isListed()).toBe(true);
  expire(job);
  expect(isListed()).toBe(false);
});
