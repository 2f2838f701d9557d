import type { Lane, Warning } from "@onetake/contracts";
import { blockingSwitch, type Job, type LaneWait, type Ledger, type SwitchName } from "@onetake/ledger";

/** Every pending receipt asks, so an answer is shared for a moment rather than read each time. */
const FRESH_MS = 500;

const CAUSES: Partial<Record<LaneWait["reason"], string>> = {
  rate_limited: "has asked us to slow down",
  provider_auth: "refuses our key",
  provider_quota: "says that the account has no credit",
};

type LaneState = [wait?: LaneWait, switchedOff?: ReadonlySet<SwitchName>];

/** Tells a job's caller when its provider, or a switch, is why it waits. */
export class LaneWaits {
  private readonly recent = new Map<string, { at: number; state: Promise<LaneState> }>();

  constructor(private readonly ledger: Ledger) {}

  async warningsFor({ kind, providers, tally }: Job): Promise<Warning[]> {
    if (!tally.unsent) return [];
    const causes = new Set<string>();
    for (const provider of providers) {
      const [wait, switchedOff] = await this.stateOf({ provider, medium: kind === "image" ? "image" : "tts" });
      const off = switchedOff && blockingSwitch(switchedOff, kind, [provider]);
      if (off) causes.add(`The admin has switched off the ${off}`);
      else if (wait) causes.add(`${provider} ${CAUSES[wait.reason] ?? "is failing"}`);
    }
    return [...causes].map((cause) => ({
      code: "provider_waiting",
      message: `${cause}. The job waits, and goes on by itself when that ends.`,
    }));
  }

  private stateOf(lane: Lane): Promise<LaneState> {
    const key = `${lane.medium} ${lane.provider}`;
    const known = this.recent.get(key);
    if (known && Date.now() - known.at <= FRESH_MS) return known.state;
    const { lanes, controls } = this.ledger;
    const state = Promise.all([lanes.waitOf(lane), controls.switchedOff()]).catch((): LaneState => []);
    this.recent.set(key, { at: Date.now(), state });
    return state;
  }
}
