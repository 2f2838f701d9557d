/** What stands between a call and its provider. */
import { blockingSwitch } from "@onetake/access";
import type { JobKind, Lane } from "@onetake/contracts";
import type { Provider } from "@onetake/providers";
import type { Breaker } from "@onetake/queue";
import type { WorkerContext } from "./context.ts";

export interface Gate {
  isSwitchedOff: (kind: JobKind) => boolean;
  isProviderOff: boolean;
  isThrottled: boolean;
  breaker: Breaker;
  /** The voices and models with too many calls past their timeout. */
  crowded: ReadonlySet<string>;
}

export async function readGate({ queues, access }: WorkerContext, provider: Provider, lane: Lane): Promise<Gate> {
  const [off, { throttledUntil, breaker }, crowded] = await Promise.all([
    access.controls.switchedOff(),
    queues.lanes.read(lane),
    queues.lateCalls.crowdedTargets(lane, provider.maxLateCalls),
  ]);
  const isSwitchedOff = (kind: JobKind): boolean => blockingSwitch(off, kind, [lane.provider]) !== undefined;
  return {
    isSwitchedOff,
    isProviderOff: off.has(`provider ${lane.provider}`),
    isThrottled: throttledUntil !== undefined,
    breaker,
    crowded,
  };
}
