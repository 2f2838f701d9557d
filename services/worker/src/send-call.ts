import { randomUUID } from "node:crypto";
import {
  blockingSwitch,
  extendMark,
  isOverdue,
  markSending,
  type Pass,
  RESULT_PATIENCE_MS,
  type Snapshot,
  type StoredFile,
  type SwitchName,
  type TaskOf,
} from "@onetake/ledger";
import { BrokenMediaError } from "@onetake/media";
import type { Delivered, Provider } from "@onetake/providers";
import type { Postponed } from "@onetake/queue";
import { StorageError } from "@onetake/storage";
import pRetry from "p-retry";
import { CallReport, toSetback } from "./call-report.ts";
import type { WorkerContext } from "./context.ts";
import { judge, waitForPass } from "./lane-gate.ts";
import { checkTake, storeFiles } from "./media-files.ts";
import type { Shift } from "./shift.ts";
import { noteStorageFault } from "./storage-faults.ts";
import { settleFromStorage } from "./stored-takes.ts";

/** After the provider's time is up, the time that a live worker has to store the reply and report it. */
const REPORT_GRACE_MS = 3_000;

const SLOW_MARK_MS = 500;
const STORAGE_RETRY_MAX_MS = 10_000;

/** Makes one attempt at one call, if it is still wanted and once its lane lets it through. */
export async function sendCall(context: WorkerContext, shift: Shift, task: TaskOf<"send">): Promise<Postponed | void> {
  const { ledger, catalogue } = context;
  const { jobId, lane, call: index, ticket } = task;
  const provider = catalogue.providers.get(lane.provider);
  const [off, wait, seen] = await Promise.all([
    ledger.controls.switchedOff(),
    ledger.lanes.waitOf(lane),
    ledger.jobs.load(jobId, index),
  ]);
  const unsent = seen?.calls.get(index);
  if (!provider || !seen || unsent?.ticket !== ticket) return;
  if (seen.job.createdAt < shift.connectedAt) {
    try {
      if (await settleFromStorage(context, seen, [unsent])) return;
    } catch (error) {
      if (!(error instanceof StorageError)) throw error;
      noteStorageFault(context, jobId, error);
      return { postponeMs: STORAGE_RETRY_MAX_MS };
    }
  }
  // The sweeper ends it.
  if (isOverdue(seen.job, ledger.now())) return;
  // A task that is switched off is dropped, so that it holds up no other kind. The sweeper brings it back afterwards.
  const isOff = (switches: ReadonlySet<SwitchName>): boolean =>
    Boolean(blockingSwitch(switches, seen.job.kind, [lane.provider]));
  if (isOff(off)) return;
  const shouldLeave = async (): Promise<boolean> =>
    shift.stopping.signal.aborted || isOff(await ledger.controls.switchedOff());
  const isClear = !wait && !provider.entry.requestsPerMinute;
  const pass = isClear ? "go" : await waitForPass(context, lane, provider, shouldLeave);
  if (!pass) return { postponeMs: 0 };

  await shift.whileOut(() => attempt(context, { task, seen, provider, pass }));
}

/** Mark, then send, then keep what came back. */
async function attempt(
  context: WorkerContext,
  { task, seen, provider, pass }: { task: TaskOf<"send">; seen: Snapshot; provider: Provider; pass: Pass },
): Promise<void> {
  const { ledger } = context;
  const { jobId, lane, call: index, ticket } = task;
  const token = randomUUID();
  const timeoutMs = provider.timeoutMs(lane.medium);
  const deadline = Date.now() + timeoutMs;
  const marked = await ledger.jobs.change(seen, index, (draft) =>
    markSending(draft, { index, ticket }, token, draft.now + timeoutMs + REPORT_GRACE_MS),
  );
  const call = marked.calls.get(index);
  // If the mark had to wait for Redis, a call sent now could run out of time and end in doubt for no reason.
  const isLate = timeoutMs - (deadline - Date.now()) > Math.max(timeoutMs / 10, SLOW_MARK_MS);
  // A probe that will not be sent gives its turn to the next call.
  if (pass === "probe" && (isLate || call?.token !== token)) await ledger.lanes.throttled(lane, pass, 0);
  if (call?.token !== token) return;
  const report = new CallReport(context, marked, call);
  if (isLate) {
    return report.failed({
      kind: "not_tried",
      error: {
        code: "provider_unavailable",
        layer: "service",
        message: "The attempt was put off, unsent, because Redis was slow.",
      },
    });
  }

  const sentAt = Date.now();
  const outcome = await provider.send(call.order, { deadline, idempotencyKey: `${jobId}.${index}.${call.take}` });
  ledger.meters.countAttempt(lane.provider, lane.medium, outcome.kind, Date.now() - sentAt);
  const setback = await judge(context, { lane, pass, jobId }, outcome);
  if (setback) await report.failed(setback);
  else if (outcome.kind === "delivered") await keepDelivery(context, report, outcome);
  else if (outcome.kind === "accepted") await report.accepted(outcome);
}

/** These bytes are paid for and exist nowhere else, so a storage fault is outwaited here, with them in memory. */
async function keepDelivery(context: WorkerContext, report: CallReport, reply: Delivered): Promise<void> {
  const { call, snapshot } = report;
  const keep = async (): Promise<StoredFile[]> =>
    storeFiles(context.storage, await checkTake(snapshot.job, call, reply.files));
  let files: StoredFile[];
  try {
    files = await pRetry(keep, {
      retries: Infinity,
      minTimeout: 250,
      maxTimeout: STORAGE_RETRY_MAX_MS,
      maxRetryTime: RESULT_PATIENCE_MS,
      async onFailedAttempt({ error }) {
        if (error instanceof BrokenMediaError) throw error;
        noteStorageFault(context, snapshot.job.id, error);
        const rescueAt = Date.now() + 3 * STORAGE_RETRY_MAX_MS;
        await report.commit(call.index, (draft) => extendMark(draft, call, rescueAt, error.message));
      },
    });
  } catch (error) {
    const { message } = error as Error;
    if (error instanceof BrokenMediaError) {
      return report.failed(
        toSetback({ kind: "unknown", message: `The provider's file is unusable. ${message}`, traceId: reply.traceId }),
      );
    }
    const billedUnits = report.billedUnits(reply.files.length, reply.billedUnits);
    return report.missed({ layer: "storage", message, isFinal: true, billedUnits });
  }
  await report.succeeded(files, reply);
}
