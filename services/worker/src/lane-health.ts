/** Tells a provider's breaker and rate limit what each attempt showed. */
import { type CallRef, type Failure, targetOf } from "@onetake/contracts";
import { AFTER_FAILURE, type Call, type Job, throttleMs } from "@onetake/ledger";
import { circuitOf, noteAnswer, noteFault } from "@onetake/queue";
import type { WorkerContext } from "./context.ts";

export const refOf = ({ id, tenant }: Job, { order, index }: Call): CallRef => ({
  target: targetOf(order),
  tenant,
  jobId: id,
  index,
});

/** The lane's state is only advice. Failing to write it must not keep a paid result from the ledger. */
const ignoringFaults = <T>(writing: Promise<T>): Promise<T | undefined> => writing.catch(() => undefined);

/** Nobody waits for this. A task that has only been created shows nothing yet, and is recorded when it ends. */
export function recordLaneSuccess({ queues: { lanes } }: WorkerContext, { order }: Call): void {
  const target = targetOf(order);
  const clear = async (): Promise<void> => {
    const { breaker } = await lanes.read(order);
    if (breaker.streak ?? circuitOf(breaker, target))
      await lanes.changeBreaker(order, (each) => noteAnswer(each, target));
  };
  void ignoringFaults(clear());
}

/** Gives whether the provider was known to be failing already. */
export async function recordLaneFailure(
  context: WorkerContext,
  job: Job,
  call: Call,
  failure: Failure,
): Promise<boolean> {
  const { lanes, recentFailures } = context.queues;
  const { lane, code } = AFTER_FAILURE[failure.kind];
  // A rate limit is no failure, and would crowd the others out.
  if (lane !== "throttle")
    void ignoringFaults(recentFailures.add(call.order.provider, { code, jobId: job.id, index: call.index }));
  switch (lane) {
    case "throttle":
      await ignoringFaults(lanes.throttle(call.order, throttleMs(failure)));
      return false;
    case "working":
      recordLaneSuccess(context, call);
      return false;
    case "failing": {
      const noting = lanes.changeBreaker(call.order, (breaker, now) => noteFault(breaker, refOf(job, call), code, now));
      return (await ignoringFaults(noting)) ?? false;
    }
  }
}
