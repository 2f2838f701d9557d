/** What a sender does with what came back. Whatever takes work to read is stored as it came, for a finisher. */
import { BadAudioError, MEDIUMS, storeFiles } from "@onetake/kinds";
import { AFTER_FAILURE, extendMark, replyName, RESULT_PATIENCE_MS } from "@onetake/ledger";
import { BrokenMediaError } from "@onetake/media";
import {
  encodeReply,
  isHeavy,
  isPacked,
  type Outcome,
  type Provider,
  type RawReply,
  type Replied,
} from "@onetake/providers";
import { StorageError } from "@onetake/storage";
import type { CallReport } from "./call-report.ts";
import type { WorkerContext } from "./context.ts";
import { recordLaneSuccess } from "./lane-health.ts";
import { asReply, checkResult, unusable } from "./result-files.ts";
import { retryIfFailed } from "./retry-if-failed.ts";
import { noteStorageFault, STORAGE_RETRY_MAX_MS } from "./storage-faults.ts";

export async function keepReply(
  context: WorkerContext,
  report: CallReport,
  provider: Provider,
  sent: Replied | Outcome,
  count: (outcome: string) => void,
): Promise<void> {
  const { call, snapshot } = report;
  const reply = sent.kind === "replied" ? sent.reply : undefined;
  const read = (): Outcome => (sent.kind === "replied" ? provider.read(call.order, sent.reply) : sent);
  const isError = reply !== undefined && reply.status >= 300;
  // A heavy reply is stored unread, which ends its take. But after an error, a provider that deduplicates must be asked
  // again under the same take, so that error is read here.
  const isUnread = reply && isHeavy(reply) && !(isError && provider.adapter.deduplicates);
  const light = isUnread ? undefined : read();
  count(light ? outcomeName(light) : isError ? "unavailable" : "delivered");
  const workFor = (outcome: Outcome): string =>
    outcome.kind === "delivered" ? MEDIUMS[call.order.medium].workToInspect(outcome.files) : "headers";
  try {
    if (!reply || (light && workFor(light) === "headers"))
      return await keepOutcome(context, report, light ?? read(), reply);
    await storeReply(context, report, reply);
    if (await report.accepted({ checkpoint: {}, waitMs: 0 })) return;
    // The call has gone on without this take, so no finisher will come for it. It has been charged at its estimate, and
    // is not worth ffmpeg or decompression here, since another take is to give the result.
    const outcome = isPacked(reply) ? undefined : (light ?? read());
    if (outcome && workFor(outcome) !== "ffmpeg") {
      await keepOutcome(context, report, outcome);
    }
    await context.storage.remove(replyName(snapshot.job, call)).catch(() => undefined);
  } catch (error) {
    if (!(error instanceof StorageError)) throw error;
    const billedUnits =
      light?.kind === "delivered" ? report.billedUnits(light.files.length, light.billedUnits) : isError ? 0 : undefined;
    await report.fetchFailed({ layer: "storage", message: error.message, isFinal: true, billedUnits });
  }
}

const outcomeName = ({ kind }: Outcome): string =>
  kind === "delivered" || kind === "accepted" ? kind : AFTER_FAILURE[kind].outcome;

async function keepOutcome(
  context: WorkerContext,
  report: CallReport,
  outcome: Outcome,
  reply?: RawReply,
): Promise<void> {
  const { call, snapshot } = report;
  if (outcome.kind === "accepted") {
    if (outcome.checkpoint.urls) recordLaneSuccess(context, call);
    await report.accepted(outcome);
  } else if (outcome.kind === "delivered") {
    const ready = await checkResult(snapshot.job, call, outcome.files).catch((error: unknown) => {
      if (error instanceof BrokenMediaError || error instanceof BadAudioError) return error;
      throw error;
    });
    if (ready instanceof BadAudioError) {
      await storeReply(context, report, reply ?? asReply(outcome.files));
      return report.badAudio(ready, outcome);
    }
    if (ready instanceof Error) return keepOutcome(context, report, unusable(ready, outcome), reply);
    recordLaneSuccess(context, call);
    await report.succeeded(await outwaitStorage(context, report, () => storeFiles(context.storage, ready)), outcome);
  } else {
    if (reply && reply.status < 300 && outcome.kind === "unknown") await storeReply(context, report, reply);
    await report.providerFailed(outcome);
  }
}

function storeReply(context: WorkerContext, report: CallReport, reply: RawReply): Promise<void> {
  const [name, file] = [replyName(report.snapshot.job, report.call), encodeReply(reply)];
  return outwaitStorage(context, report, () => context.storage.put(name, file));
}

/** These bytes are paid for and exist nowhere else, so a storage fault is outwaited here, with them in memory. */
function outwaitStorage<T>(context: WorkerContext, report: CallReport, store: () => Promise<T>): Promise<T> {
  const { call, snapshot } = report;
  return retryIfFailed(store, {
    retries: Infinity,
    minTimeout: 250,
    maxTimeout: STORAGE_RETRY_MAX_MS,
    maxRetryTime: RESULT_PATIENCE_MS,
    async onFailedAttempt({ error }) {
      noteStorageFault(context, snapshot.job.id, error);
      await report.commit((edit) => extendMark(edit, call, edit.now + 3 * STORAGE_RETRY_MAX_MS, error.message));
    },
  });
}
