import type { Warning } from "@onetake/contracts";
import type { Job, LaneWait, Ledger } from "@onetake/ledger";

/** Every pending receipt asks, so an answer is shared for a moment rather than read each time. */
const FRESH_MS = 500;

const CAUSES: Partial<Record<LaneWait["reason"], string>> = {
  rate_limited: "has asked us to slow down",
  provider_auth: "refuses our key",
  provider_quota: "says that the account has no credit",
};

/** Tells a job's caller when its provider is why it waits. */
export class LaneWaits {
  private readonly recent = new Map<string, { at: number; wait: Promise<LaneWait | undefined> }>();

  constructor(private readonly ledger: Ledger) {}

  async warningsFor({ kind, providers, tally }: Job): Promise<Warning[]> {
    if (!tally.unsent) return [];
    const medium = kind === "image" ? "image" : "tts";
    const warnings: Warning[] = [];
    for (const provider of providers) {
      const key = `${medium} ${provider}`;
      let known = this.recent.get(key);
      if (!known || Date.now() - known.at > FRESH_MS) {
        known = { at: Date.now(), wait: this.ledger.lanes.waitOf({ provider, medium }).catch(() => undefined) };
        this.recent.set(key, known);
      }
      const wait = await known.wait;
      if (!wait) continue;
      const message = `${provider} ${CAUSES[wait.reason] ?? "is failing"}. The job waits, and goes on by itself when that ends.`;
      warnings.push({ code: "provider_waiting", message });
    }
    return warnings;
  }
}
