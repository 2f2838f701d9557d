import { firstSnapshot } from "../src/jobs/new-job.ts";
import { markSending, succeed } from "../src/rules/attempts.ts";
import { deriveStatus } from "../src/rules/derive-status.ts";
import { recordSendFailure } from "../src/rules/failures.ts";
import { JobEdit } from "../src/rules/job-edit.ts";

export const PRICE = 1_000;
export const TERMS = { keyId: "key_1", day: "2026-12-30", budgets: [] };
export const SETTINGS = { maxRetries: 1, deduplicates: false, lateReplyMs: 0 };

export const failureOf = (kind, waitMs?) => ({
  kind,
  message: "It went wrong.",
  cause: kind === "unknown" ? "timeout" : undefined,
  waitMs,
});

export function callsOf(count, unitPrice, provider = "studio") {
  const order = { medium: "tts", provider, voice: "v", voiceVersion: "v", text: "Hi", format: "wav" };
  return Array.from({ length: count }, (_, at) => ({ order, units: 1, unitPrice, turn: at + 1 }));
}

/** One job in memory, changed as the store changes it: through JSON, and not at all by a rule that throws. */
export class TestJob {
  now = 1_000_000;
  events = [];
  #sends = 0;

  /** `more` are further fields of the new job. */
  constructor(callCount = 1, unitPrice = PRICE, more = {}) {
    const job = { tenant: "t", requestId: "r", kind: "speech", fingerprint: "f", secret: "s", currency: "USD" };
    const webhook = { url: "https://example.com", baseUrl: "" };
    const calls = callsOf(callCount, unitPrice);
    this.snapshot = firstSnapshot({ ...job, webhook, input: {}, calls, ...more }, TERMS, this.now);
    this.apply(() => {});
  }

  get job() {
    return this.snapshot.job;
  }

  call = (index = 0) => this.snapshot.calls.get(index);

  apply(rule) {
    const edit = new JobEdit(this.snapshot, this.now);
    rule(edit);
    deriveStatus(edit);
    const [job, calls, deliveries] = JSON.parse(JSON.stringify([edit.job, [...edit.calls], edit.deliveries]));
    this.snapshot = { version: "", job, calls: new Map(calls), deliveries };
    this.events.push(...edit.events);
  }

  /** Gives the sender's fence, if the call could be marked. */
  send(index = 0) {
    const token = `token ${++this.#sends}`;
    this.apply((edit) =>
      markSending(edit, this.call(index), { token, rescueAt: this.now + 1, clientRequestId: token }),
    );
    return this.call(index).token === token ? this.call(index) : undefined;
  }

  fail(fence, kind, { settings, waitMs, ...more } = {}) {
    const context = { settings: { ...SETTINGS, ...settings }, ...more };
    this.apply((edit) => recordSendFailure(edit, fence, failureOf(kind, waitMs), context));
  }

  deliver({ index, take }) {
    this.apply((edit) => succeed(edit, index, { take, files: [{ name: `${take}.wav` }], warnings: [] }));
  }
}
