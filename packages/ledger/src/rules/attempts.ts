/** What a worker's good news does to a call. Each rule is safe to apply twice, and ignores a report that is stale. */
import { type Checkpoint, type Instant, priceOf, type Warning } from "@onetake/contracts";
import type { Call, StoredFile } from "../records.ts";
import { noteSend } from "../sends.ts";
import { type Claim, claimed, isClosed } from "./claims.ts";
import { type Draft, estimateOf, lastTakeOf } from "./draft.ts";
import { SEND_WITHIN_MS } from "./timing.ts";
import { leaveUncertain } from "./uncertainty.ts";

/** A provider may say "later" for a whole day, and a history must not grow for as long. */
const PUT_OFFS_LISTED = 3;

export interface Mark {
  token: string;
  /** Nobody else touches the call until then. */
  rescueAt: Instant;
  clientRequestId: string;
  likeness?: string;
}

export interface Result {
  take: number;
  files: StoredFile[];
  /** Absent if whoever found the files did not see the reply. */
  billedUnits?: number;
  warnings: Warning[];
  traceId?: string;
}

/** Comes before the first byte. */
export function markSending(draft: Draft, { index, ticket }: Pick<Claim, "index" | "ticket">, mark: Mark): void {
  const call = draft.calls.get(index);
  if (call?.state !== "unsent" || call.ticket !== ticket || draft.job.needsApproval) return;
  const { token, rescueAt, clientRequestId, likeness } = mark;
  const attempts = call.attempts + 1;
  const sent = draft.stamp({ type: "sent", call: index + 1, attempt: attempts, clientRequestId });
  const unlistedSend = (call.putOff ?? 0) >= PUT_OFFS_LISTED ? sent : undefined;
  draft.update(index, {
    state: "sending",
    token,
    sentAt: draft.now,
    attempts,
    likeness,
    unlistedSend,
    notBefore: rescueAt,
  });
  noteSend(draft, draft.call(index), call.take, { open: true });
  draft.job.stage = "running";
  if (!unlistedSend) draft.events.push(sent);
}

/** The sender has the reply in memory, late or not, and is alive, but storage refuses it for now. */
export function extendMark(draft: Draft, claim: Claim, rescueAt: Instant, message: string): void {
  const call = claimed(draft, claim);
  if (!call) return;
  if (!call.paidAt) draft.record({ type: "attempt_failed", call: call.index + 1, code: "result_unavailable", message });
  draft.update(call.index, { state: "sending", notBefore: rescueAt, paidAt: call.paidAt ?? draft.now });
}

/** Whether news of `take`, from a worker that has lost its claim, is the first lead to a result that the call has. */
function wantsLateNews({ state, take, checkpoint, paidAt }: Call, newsOf: number): boolean {
  if (take === newsOf) return state === "uncertain" && !checkpoint;
  return take > newsOf && state !== "done" && !paidAt;
}

/** An earlier take wins while this one is out. If this one reports too, it corrects the figure. */
function overtake(draft: Draft, call: Call, winner: number): void {
  const isOut = call.state === "sending" || call.state === "accepted" || call.inDoubt;
  if (call.take !== winner && isOut) draft.bill(call.index, call.take, estimateOf(call));
}

/** Keeps a task ID, a result link or the news of a stored reply, from which the call resumes without generating. */
export function keepCheckpoint(
  draft: Draft,
  claim: Claim,
  progress: { checkpoint: Checkpoint; waitMs: number; traceId?: string },
): void {
  if (isClosed(draft)) return;
  const call = draft.call(claim.index);
  if (!claimed(draft, claim) && !wantsLateNews(call, claim.take)) return;
  const { checkpoint, waitMs, traceId } = progress;
  if (call.state !== "accepted") {
    draft.record({ type: "accepted", call: call.index + 1, traceId });
    if (traceId) noteSend(draft, call, claim.take, { open: false, traceId });
  }
  const paidAt = (call.state === "accepted" && call.paidAt) || draft.now;
  const ageMs = draft.now - paidAt;
  if (ageMs > SEND_WITHIN_MS && checkpoint.taskId && !checkpoint.urls) {
    const message = "The task is still running after 24 hours.";
    return leaveUncertain(draft, call.index, { layer: "provider", message, cause: "task_unclear" });
  }
  overtake(draft, call, claim.take);
  draft.update(call.index, {
    state: "accepted",
    take: claim.take,
    checkpoint,
    paidAt,
    missedAt: undefined,
    // The longer a task has run, the less often it is asked after.
    notBefore: draft.now + (waitMs > 0 ? Math.max(waitMs, Math.min(ageMs / 10, 15_000)) : 0),
    token: undefined,
    // What a look took up stays in doubt until it delivers: it may be another request's.
    inDoubt: claim.token || call.state === "sending" ? undefined : checkpoint.isAdopted || call.inDoubt,
  });
}

/** The first success counts, from whichever attempt. A later one changes only the bill. */
export function succeed(draft: Draft, index: number, result: Result): void {
  if (isClosed(draft)) return;
  const call = draft.call(index);
  const { take, traceId } = result;
  if (result.billedUnits !== undefined || !call.billed?.[take]) {
    draft.bill(index, take, priceOf(result.billedUnits ?? call.units, call.unitPrice));
  }
  if (traceId) noteSend(draft, call, take, { open: false, traceId });
  if (call.state === "done") return;
  overtake(draft, call, take);
  draft.update(index, {
    state: "done",
    files: result.files,
    // The tenant pays for the take that it gets, so a write-off of that one passes to the take that lost.
    writtenOff: call.writtenOff
      ?.map((each) => (each === take ? lastTakeOf(call) : each))
      .filter((each) => each !== take),
    sentAt: undefined,
    token: undefined,
    inDoubt: undefined,
    checkpoint: undefined,
    paidAt: undefined,
    missedAt: undefined,
  });
  if (result.warnings.length > 0) draft.job.warnings = [...(draft.job.warnings ?? []), ...result.warnings];
  draft.record({ type: "received", call: index + 1, traceId });
}
