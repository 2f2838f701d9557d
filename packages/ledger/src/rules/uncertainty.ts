/** How a call becomes uncertain, and for how long it is then watched. */
import type { DoubtCause, Instant, JobError } from "@onetake/contracts";
import type { Call, Watch } from "../records.ts";
import { noteSend } from "../sends.ts";
import type { JobEdit } from "./job-edit.ts";

const FIRST_LOOK_MS = 2_000;
const LONGEST_LOOK_GAP_MS = 5 * 60_000;

/** After its time is up, the time that a live sender has to say so. */
export const LISTENER_GRACE_MS = 10_000;

export interface DoubtDetails extends Pick<JobError, "layer" | "message"> {
  cause: DoubtCause;
  traceId?: string;
  /** The sender keeps the connection open until then. */
  listenUntil?: Instant;
  /** For how long to look, where the provider can be asked. */
  lookMs?: number;
}

export const doubtErrorOf = ({ layer, message, cause }: DoubtDetails, { turn }: Call): JobError => ({
  code: "outcome_unknown",
  layer,
  message: `${message} The provider may have done, and billed, the work.`,
  turn,
  cause,
});

/** Each look comes after as long again as the watch has lasted. */
export const nextLook = (since: Instant, until: Instant, now: Instant): Instant =>
  Math.min(now + Math.min(Math.max(now - since, FIRST_LOOK_MS), LONGEST_LOOK_GAP_MS), until);

export const endOf = ({ listenUntil = 0, lookUntil = 0 }: Watch): Instant => Math.max(listenUntil, lookUntil);

/** When a worker is next to take the call up. */
export const wakeOf = ({ lookAt, listenUntil = 0 }: Watch): Instant => lookAt ?? listenUntil + LISTENER_GRACE_MS;

export function leaveUncertain(edit: JobEdit, index: number, details: DoubtDetails, changes?: Partial<Call>): void {
  const { now } = edit;
  const call = edit.call(index);
  const { traceId, listenUntil, lookMs } = details;
  const since = call.watch?.since ?? now;
  const lookUntil = lookMs === undefined ? undefined : Math.max(since + lookMs, listenUntil ?? now);
  const lookAt = lookUntil && nextLook(now, lookUntil, now);
  // It stays open, since a gateway's trace ID names nothing in the provider's history.
  if (traceId && call.state !== "accepted") noteSend(edit, call, call.take, { open: true, traceId });
  edit.update(index, {
    state: "uncertain",
    paidAt: undefined,
    missedAt: undefined,
    inDoubt: true,
    doubt: { error: doubtErrorOf(details, call), traceId },
    watch: (listenUntil ?? lookUntil) ? { since, listenUntil, lookAt, lookUntil } : undefined,
    ...changes,
  });
}
