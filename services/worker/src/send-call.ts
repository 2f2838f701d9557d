import { randomUUID } from "node:crypto";
import {
  expire,
  extendMark,
  isOverdue,
  markSending,
  RESULT_PATIENCE_MS,
  type StoredFile,
  type TaskOf,
} from "@onetake/ledger";
import { BrokenMediaError } from "@onetake/media";
import type { Outcome } from "@onetake/providers";
import pRetry from "p-retry";
import { CallReport, toSetback } from "./call-report.ts";
import type { WorkerContext } from "./context.ts";
import { checkTake, storeFiles } from "./media-files.ts";

/** After the provider's time is up, the time that a live worker has to store the reply and report it. */
const REPORT_GRACE_MS = 3_000;

const STORAGE_RETRY_MAX_MS = 10_000;

/** Makes one attempt at one call: mark, then send, then keep what came back. */
export async function sendCall(context: WorkerContext, task: TaskOf<"send">): Promise<void> {
  const { ledger, catalogue } = context;
  const provider = catalogue.providers.get(task.lane.provider);
  const seen = await ledger.jobs.load(task.jobId, task.call);
  if (!provider || !seen) return;
  if (isOverdue(seen.job, ledger.now())) return void (await ledger.jobs.change(task.jobId, "all", expire));

  const token = randomUUID();
  const deadline = Date.now() + provider.timeoutMs(task.lane.medium);
  const claim = { index: task.call, ticket: task.ticket };
  const marked = await ledger.jobs.change(seen, task.call, (draft) =>
    markSending(draft, claim, token, deadline + REPORT_GRACE_MS),
  );
  const call = marked.calls.get(task.call);
  if (call?.token !== token) return;

  const report = new CallReport(context, marked, call);
  const outcome = await provider.send(call.order, {
    deadline,
    idempotencyKey: `${task.jobId}.${call.index}.${call.take}`,
  });
  if (outcome.kind === "delivered") await keepDelivery(context, report, outcome);
  else if (outcome.kind === "accepted") await report.accepted(outcome);
  else await report.failed(toSetback(outcome));
}

/** These bytes are paid for and exist nowhere else, so a storage fault is outwaited here, with them in memory. */
async function keepDelivery(
  { storage }: WorkerContext,
  report: CallReport,
  reply: Extract<Outcome, { kind: "delivered" }>,
): Promise<void> {
  const { call, snapshot } = report;
  const keep = async (): Promise<StoredFile[]> => storeFiles(storage, await checkTake(snapshot.job, call, reply.files));
  let files: StoredFile[];
  try {
    files = await pRetry(keep, {
      retries: Infinity,
      minTimeout: 250,
      maxTimeout: STORAGE_RETRY_MAX_MS,
      maxRetryTime: RESULT_PATIENCE_MS,
      async onFailedAttempt({ error }) {
        if (error instanceof BrokenMediaError) throw error;
        report.log("storage_fault");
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
