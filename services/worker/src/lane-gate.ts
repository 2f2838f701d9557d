/** What stands between a call and its provider, and what each attempt teaches of the provider's health. */
import { blockingSwitch } from "@onetake/access";
import { type CallRef, type JobKind, type Lane, targetOf } from "@onetake/contracts";
import type { Call, Job, Setback } from "@onetake/ledger";
import type { Failure, Provider } from "@onetake/providers";
import { type Breaker, circuitOf, noteAnswer, noteFault } from "@onetake/queue";
import { toSetback } from "./call-report.ts";
import type { WorkerContext } from "./context.ts";

/** For a provider that says "too many" without saying for how long. */
const DEFAULT_THROTTLE_MS = 2_000;

export interface Gate {
  isSwitchedOff: (kind: JobKind) => boolean;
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
  return { isSwitchedOff, isThrottled: throttledUntil !== undefined, breaker, crowded };
}

export const refOf = ({ id, tenant }: Job, { order, index }: Call): CallRef => ({
  target: targetOf(order),
  tenant,
  jobId: id,
  index,
});

/** The lane's state is only advice. Failing to write it must not keep a paid result from the ledger. */
const advise = <T>(writing: Promise<T>): Promise<T | undefined> => writing.catch(() => undefined);

/** Nobody waits for this. A task that has only been created shows nothing yet, and is judged when it ends. */
export function judgeAnswer({ queues: { lanes } }: WorkerContext, { order }: Call): void {
  const target = targetOf(order);
  const clear = async (): Promise<void> => {
    const { breaker } = await lanes.read(order);
    if (breaker.streak ?? circuitOf(breaker, target))
      await lanes.changeBreaker(order, (each) => noteAnswer(each, target));
  };
  void advise(clear());
}

/** Tells the lane of a failure, and gives what it means for the call. */
export async function judgeFailure(context: WorkerContext, job: Job, call: Call, failure: Failure): Promise<Setback> {
  const { lanes } = context.queues;
  const setback = toSetback(failure);
  const { code } = setback.error;
  if (failure.kind === "throttled") {
    await advise(lanes.throttle(call.order, Math.max(failure.waitMs ?? DEFAULT_THROTTLE_MS, 100)));
  } else if (code === "provider_rejected" || code === "content_refused") {
    judgeAnswer(context, call);
  } else {
    const wasKnown = await advise(
      lanes.changeBreaker(call.order, (breaker, now) => noteFault(breaker, refOf(job, call), code, now)),
    );
    const neverBegan = failure.kind === "refused" || (failure.kind === "unavailable" && failure.neverBegan);
    if (wasKnown && neverBegan) return { ...setback, kind: "not_tried" };
  }
  return setback;
}
