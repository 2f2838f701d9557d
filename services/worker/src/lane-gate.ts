import { setTimeout as delay } from "node:timers/promises";
import type { Lane } from "@onetake/contracts";
import type { Pass, Setback } from "@onetake/ledger";
import type { Outcome, Provider } from "@onetake/providers";
import { toSetback } from "./call-report.ts";
import type { WorkerContext } from "./context.ts";

/** How soon a waiting call notices that another worker's probe got through. */
const LOOK_AGAIN_MS = 500;

/** For a provider that says "too many" without saying for how long. */
const DEFAULT_THROTTLE_MS = 2_000;

/**
 * Waits until the lane lets a call through, or gives undefined once there is a reason to leave.
 * Waiting here holds the queue's concurrency, and so the whole queue, without spending an attempt.
 */
export async function waitForPass(
  { ledger }: WorkerContext,
  lane: Lane,
  provider: Provider,
  shouldLeave: () => Promise<boolean>,
): Promise<Pass | undefined> {
  do {
    const { pass, afterMs } = await ledger.lanes.enter(lane, provider.entry.requestsPerMinute);
    if (afterMs > 0) await delay(pass ? afterMs : Math.min(afterMs, LOOK_AGAIN_MS));
    if (pass) return pass;
  } while (!(await shouldLeave()));
}

/** Tells the lane what the attempt showed of the provider's health, and gives what it means for the call, if it failed. */
export async function judge(
  { ledger: { lanes } }: WorkerContext,
  attempt: { lane: Lane; pass: Pass; jobId: string },
  outcome: Outcome,
): Promise<Setback | undefined> {
  const { lane, pass, jobId } = attempt;
  // The lane's state is only advice. Failing to write it must not keep a paid result from the ledger.
  const advise = <T>(writing: Promise<T>): Promise<T | undefined> => writing.catch(() => undefined);

  // A task that has only been created shows nothing yet; it is judged when it ends.
  if (outcome.kind === "accepted" && !outcome.checkpoint.urls) return undefined;
  if (outcome.kind === "delivered" || outcome.kind === "accepted") return void advise(lanes.answered(lane));
  const setback = toSetback(outcome);
  if (outcome.kind === "throttled") {
    await advise(lanes.throttled(lane, pass, Math.max(outcome.waitMs ?? DEFAULT_THROTTLE_MS, 100)));
  } else if (
    outcome.kind === "refused" &&
    (outcome.code === "provider_rejected" || outcome.code === "content_refused")
  ) {
    await advise(lanes.answered(lane));
  } else {
    const wasOpen = await advise(lanes.faulted(lane, pass, jobId, setback.error.code));
    if (wasOpen && outcome.kind !== "unknown") return { ...setback, kind: "not_tried" };
  }
  return setback;
}
