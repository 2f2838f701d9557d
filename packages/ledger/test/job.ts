import { firstSnapshot } from "../src/jobs/new-job.ts";
import { markSending, succeed } from "../src/rules/attempts.ts";
import { conclude } from "../src/rules/conclude.ts";
import { Draft } from "../src/rules/draft.ts";
import { sufferSetback } from "../src/rules/setbacks.ts";

export const PRICE = 1_000;
export const TERMS = { keyId: "key_1", day: "2026-12-30", budgets: [] };
export const POLICY = { maxRetries: 1, deduplicates: false, resendsAtOnce: false };

const CODES = {
  not_tried: "provider_unavailable",
  unavailable: "provider_unavailable",
  refused: "provider_rejected",
  unknown: "outcome_unknown",
};

export const setback = (kind, more = {}) => ({
  kind,
  error: {
    code: CODES[kind],
    layer: "provider",
    message: "It went wrong.",
    cause: kind === "unknown" ? "timeout" : undefined,
  },
  ...more,
});

/** One job in memory, changed as the store changes it: through JSON, and not at all by a rule that throws. */
export class TestJob {
  now = 1_000_000;
  events = [];
  #sends = 0;

  constructor(callCount = 1) {
    const order = { medium: "tts", provider: "studio", voice: "v", voiceVersion: "v", text: "Hi", format: "wav" };
    const calls = Array.from({ length: callCount }, (_, at) => ({ order, units: 1, unitPrice: PRICE, turn: at + 1 }));
    const job = { tenant: "t", requestId: "r", kind: "speech", fingerprint: "f", secret: "s", currency: "USD" };
    const webhook = { url: "https://example.com", baseUrl: "" };
    this.snapshot = firstSnapshot({ ...job, webhook, input: {}, calls }, TERMS, this.now);
    this.apply(() => {});
  }

  get job() {
    return this.snapshot.job;
  }

  call = (index = 0) => this.snapshot.calls.get(index);

  apply(rule) {
    const draft = new Draft(this.snapshot, this.now);
    rule(draft);
    conclude(draft);
    const [job, calls, deliveries] = JSON.parse(JSON.stringify([draft.job, [...draft.calls], draft.deliveries]));
    this.snapshot = { version: "", job, calls: new Map(calls), deliveries };
    this.events.push(...draft.events);
  }

  /** Gives the sender's claim, if the call could be marked. */
  send(index = 0) {
    const token = `token ${++this.#sends}`;
    this.apply((draft) =>
      markSending(draft, this.call(index), { token, rescueAt: this.now + 1, clientRequestId: token }),
    );
    return this.call(index).token === token ? this.call(index) : undefined;
  }

  fail(claim, kind, { policy, ...more } = {}) {
    this.apply((draft) => sufferSetback(draft, claim, setback(kind, more), { ...POLICY, ...policy }));
  }

  deliver({ index, take }) {
    this.apply((draft) => succeed(draft, index, { take, files: [{ name: `${take}.wav` }], warnings: [] }));
  }
}
