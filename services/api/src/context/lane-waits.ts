/** Why calls are waiting: for a job's caller, and for the admin. */
import { blockingSwitch, type SwitchName } from "@onetake/access";
import type { Lane, Medium, Warning } from "@onetake/contracts";
import { KINDS } from "@onetake/kinds";
import type { Halt, Job, WaitReason } from "@onetake/ledger";
import type { ApiParts } from "./parts.ts";

/** Every pending receipt asks, so an answer is shared for a moment rather than read each time. */
const FRESH_MS = 500;

const CAUSES: Partial<Record<WaitReason, string>> = {
  rate_limited: "has asked us to slow down",
  late_replies: "has left too many calls unanswered",
  provider_auth: "refuses our key",
  provider_quota: "says that the account has no credit",
};

const HALTS: Record<Halt, string> = {
  revocation: "The job's key was revoked",
  restore: "The job is from a restored backup, and may have been bought or canceled since",
};

export interface LaneWait {
  reason: WaitReason;
  until: number;
  /** The voices or models that wait; empty if all do. */
  targets: string[];
}

export async function waitOf({ now, queues, catalogue }: ApiParts, lane: Lane): Promise<LaneWait | undefined> {
  const provider = catalogue.providers.get(lane.provider);
  const [{ throttledUntil, breaker }, crowded] = await Promise.all([
    queues.lanes.read(lane),
    queues.lateCalls.crowdedTargets(lane, provider?.maxLateCalls ?? Infinity),
  ]);
  const open = breaker.circuits.flatMap(({ target, code, open }) => (open ? { target, code, ...open } : []));
  const [next] = open.sort((a, b) => a.probeAt - b.probeAt);
  if (next) return { reason: next.code, until: next.probeAt, targets: open.map(({ target }) => target) };
  if (crowded.size > 0)
    return { reason: "late_replies", until: now() + (provider?.lateReplyMs ?? 0), targets: [...crowded] };
  if (throttledUntil) return { reason: "rate_limited", until: throttledUntil, targets: [] };
}

type LaneState = [lane?: { throttledUntil?: number }, switchedOff?: ReadonlySet<SwitchName>];

/** Tells a job's caller when its provider, or a switch, is why it waits. */
export class LaneWaits {
  private readonly recent = new Map<string, { at: number; state: Promise<LaneState> }>();

  constructor(private readonly parts: Pick<ApiParts, "queues" | "access" | "catalogue">) {}

  async warningsFor({ kind, providers, tally, parkedFor, haltedBy, awaitingCalls }: Job): Promise<Warning[]> {
    if (!tally.unsent) return [];
    if (haltedBy)
      return [
        {
          code: "provider_waiting",
          message: `${HALTS[haltedBy]}, so it buys nothing more until the admin approves it.`,
        },
      ];
    const causes = new Set<string>(awaitingCalls ? ["Another job is buying the same thing"] : []);
    for (const provider of providers.map((name) => this.parts.catalogue.presentName(name))) {
      const [lane, switchedOff] = await this.stateOf(provider, KINDS[kind].medium);
      const off = switchedOff && blockingSwitch(switchedOff, kind, [provider]);
      const reason = parkedFor?.provider === provider ? parkedFor.reason : lane?.throttledUntil && "rate_limited";
      if (!this.parts.catalogue.switchNames.includes(provider))
        causes.add(`The catalogue no longer has the provider ${provider}`);
      else if (off) causes.add(`The admin has switched off the ${off}`);
      else if (reason) causes.add(`${provider} ${CAUSES[reason] ?? "is failing"}`);
    }
    return [...causes].map((cause) => ({
      code: "provider_waiting",
      message: `${cause}. The job waits, and goes on by itself when that ends.`,
    }));
  }

  private stateOf(provider: string, medium?: Medium): Promise<LaneState> {
    const key = `${medium} ${provider}`;
    const known = this.recent.get(key);
    if (known && performance.now() - known.at <= FRESH_MS) return known.state;
    const { queues, access } = this.parts;
    const lane = medium && queues.lanes.read({ provider, medium });
    const state = Promise.all([lane, access.controls.switchedOff()]).catch((): LaneState => []);
    this.recent.set(key, { at: performance.now(), state });
    return state;
  }
}
