/** What a restore does to a job of the backup, from what storage shows of its later life. Each rule needs all of its calls. */
import { replyName, resultStem } from "../file-names.ts";
import type { Call } from "../records.ts";
import { ADMIN, erase } from "./decisions.ts";
import { NEXT_TAKE, stopSending } from "./failures.ts";
import { fallBack, FIRST_FALLBACK_TAKE } from "./fallback.ts";
import { isClosed } from "./fence.ts";
import { estimateOf, type JobEdit } from "./job-edit.ts";
import { movePublication } from "./publication.ts";

/** How many takes of one call are looked for. Each is a retry, a resend or a failed task. */
const TAKES_AHEAD = 20;

const takesFrom = (first: number): number[] => Array.from({ length: TAKES_AHEAD }, (_, at) => first + at);

const mayBeBilled = ({ state, inDoubt }: Call): boolean =>
  state === "sending" || state === "accepted" || state === "uncertain" || inDoubt === true;

/** Moves each unfinished call to the last take that left something among the job's `stored` files, for a worker to read. */
export function catchUp(edit: JobEdit, stored: string[]): void {
  const { job } = edit;
  if (isClosed(edit) || job.failure?.code === "rejected") return;
  const names = new Set(stored.flatMap((name) => [name, name.replace(/\..*/, "")]));
  const hasResult = (index: number, take: number): boolean =>
    [false, true].some((isAdopted) => names.has(resultStem(job, { index, take }, 0, isAdopted)));
  const hasAny = (index: number, take: number): boolean =>
    hasResult(index, take) || names.has(replyName(job, { index, take }));

  const fallbackCalls = (job.fallback && edit.call(0).fallbackCalls) ?? [];
  if (fallbackCalls.some((_, index) => takesFrom(FIRST_FALLBACK_TAKE).some((take) => hasAny(index, take)))) {
    // A job moves only once all of its own calls have come back unbilled.
    for (const { index } of edit.callsIn("sending", "accepted")) edit.update(index, { ...NEXT_TAKE, state: "unsent" });
    fallBack(edit, "it had moved there before a backup was restored");
  }

  for (const call of edit.callsIn("unsent", "dropped", "failed", "uncertain", "sending", "accepted")) {
    const { index, state, inDoubt } = call;
    const later = takesFrom(call.take + 1).findLast((take) => hasAny(index, take));
    // A reply that is in doubt could not be read. A call that is out, or has failed, knows of its own take already.
    const isOwnNews =
      (state === "unsent" || state === "dropped" || state === "uncertain") &&
      (inDoubt ? hasResult : hasAny)(index, call.take);
    if (later === undefined && !isOwnNews) continue;
    if (later !== undefined && mayBeBilled(call)) edit.bill(index, call.take, estimateOf(call));
    edit.update(index, { ...NEXT_TAKE, state: "accepted", take: later ?? call.take, checkpoint: {}, paidAt: edit.now });
  }
}

/** Ends a job that was still open in the backup, so that it can be erased. How it really ended is not known. */
export function endForErasure(edit: JobEdit): void {
  const { job } = edit;
  if (job.status === "Succeeded" || job.status === "Failed") return;
  const failure = { code: "abandoned", layer: "request", message: "The job was deleted." } as const;
  for (const call of [...edit.calls.values()].filter(mayBeBilled)) {
    edit.billUnits(call.index, call.take);
    edit.update(call.index, { ...NEXT_TAKE, state: "failed" });
  }
  movePublication(edit, "failed", { doubt: undefined });
  stopSending(edit, failure);
  Object.assign(job, { failure, assembly: undefined, outputs: undefined });
}

/** Some of a finished job's outputs are not in storage. If none of its files is, it was deleted. */
export function loseFiles(edit: JobEdit, stored: string[]): void {
  const { job } = edit;
  const message = "The job's files were missing from storage when a backup was restored.";
  if (stored.length === 0 && job.status !== "Pending") return erase(edit, ADMIN, message);
  job.outputs = job.outputs?.filter(({ name }) => stored.includes(name));
  job.warnings = [...(job.warnings ?? []), { code: "deleted", message }];
}
