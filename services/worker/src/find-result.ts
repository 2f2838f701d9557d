/** The places where a paid result may be, in order: storage, the stored reply, the task or link, and the history. */
import type { Failure } from "@onetake/contracts";
import { BadAudioError, storeFiles } from "@onetake/kinds";
import { filePrefix, replyName } from "@onetake/ledger";
import { BrokenMediaError } from "@onetake/media";
import {
  decodeReply,
  decompressReply,
  encodeReply,
  type Progress,
  type Provider,
  type Unreachable,
} from "@onetake/providers";
import type { CallReport } from "./call-report.ts";
import type { WorkerContext } from "./context.ts";
import { type NotFound, searchHistory } from "./history-search.ts";
import { recordLaneSuccess } from "./lane-health.ts";
import { asReply, checkResult, findStoredResult, unusable } from "./result-files.ts";

/** Why a call could not be taken further. */
export type Obstacle =
  { kind: "ended"; failure: Failure } | Unreachable | { kind: "lost" | "not_ours"; message: string } | NotFound;

/** Takes a call one step further and reports that, or gives why it cannot. */
export async function findResult(context: WorkerContext, report: CallReport): Promise<Obstacle | undefined> {
  const { storage, catalogue } = context;
  const { call, snapshot } = report;
  const { checkpoint = {}, order } = call;
  const names = await storage.list(filePrefix(snapshot.job));
  const ownReply = replyName(snapshot.job, call);
  const finder = new ResultFinder(context, report, names.includes(ownReply) ? ownReply : undefined);
  const stored = await findStoredResult(storage, snapshot.job, call, names);
  if (stored) return finder.succeed(stored, checkpoint);

  const provider = catalogue.providerNamed(order.provider);
  if (!provider || (checkpoint.taskId && !provider.adapter.poll)) {
    return {
      kind: "not_ours",
      message: `The worker's catalogue has no provider ${order.provider} that can be asked for it.`,
    };
  }
  if (checkpoint.taskId ?? checkpoint.urls) return finder.follow(provider, await provider.resume(order, checkpoint));

  const unread = await finder.readReply(provider);
  const isUnanswered = unread?.kind === "not_found" || (unread?.kind === "ended" && unread.failure.kind === "unknown");
  // A call's first doubt is recorded before its history is searched.
  const isToSearch = call.state === "uncertain" || (call.state === "accepted" && unread?.kind === "not_found");
  if (!isUnanswered || !isToSearch) return unread;
  const obstacle = await searchHistory(context, report, provider);
  const before = unread.kind === "ended" ? `The reply still cannot be read. ${unread.failure.message}` : unread.message;
  return obstacle && { ...obstacle, message: `${before} ${obstacle.message}` };
}

class ResultFinder {
  constructor(
    private readonly context: WorkerContext,
    private readonly report: CallReport,
    /** The name of the call's reply, if that is in storage. */
    private readonly storedReply?: string,
  ) {}

  async succeed(...result: Parameters<CallReport["succeeded"]>): Promise<undefined> {
    await this.report.succeeded(...result);
    // A reply that cannot be removed now is removed when its job is deleted.
    if (this.storedReply) await this.context.storage.remove(this.storedReply).catch(() => undefined);
  }

  async readReply(provider: Provider): Promise<Obstacle | undefined> {
    const file = this.storedReply && (await this.context.storage.read(this.storedReply));
    const reply = file && decodeReply(file);
    if (!reply) return { kind: "not_found", message: "The result is not in storage." };
    const { order, attempts } = this.report.call;
    const outcome = provider.read(order, await decompressReply(reply));
    if (outcome.kind !== "delivered" && outcome.kind !== "accepted") {
      // Where attempts share an ID, a refusal of this one does not show that an earlier one bought nothing.
      const isInDoubt = provider.adapter.deduplicates && attempts > 1 && outcome.kind !== "unknown";
      const { message, traceId } = outcome;
      const failure: Failure = isInDoubt ? { kind: "unknown", cause: "unclear_answer", message, traceId } : outcome;
      return { kind: "ended", failure };
    }
    try {
      return await this.follow(provider, outcome);
    } catch (error) {
      if (error instanceof BrokenMediaError && outcome.kind === "delivered")
        return { kind: "ended", failure: unusable(error, outcome) };
      throw error;
    }
  }

  async follow(provider: Provider, progress: Progress): Promise<Obstacle | undefined> {
    const { context, report } = this;
    const { call, snapshot } = report;
    if (progress.kind === "accepted") {
      if (progress.checkpoint.urls) recordLaneSuccess(context, call);
      await report.accepted({ ...progress, checkpoint: { ...call.checkpoint, ...progress.checkpoint } });
      return undefined;
    }
    if (progress.kind !== "delivered") return progress;
    const { urls } = progress;
    const linked = urls && (await provider.resume(call.order, { urls }));
    if (linked && linked.kind !== "delivered") return this.follow(provider, linked);
    const files = [...progress.files, ...(linked?.files ?? [])];
    const ready = await checkResult(snapshot.job, call, files, { isAdopted: call.checkpoint?.isAdopted }).catch(
      async (error: unknown) => {
        // A link expires, so the admin gets to see what it gave.
        if (!this.storedReply) await context.storage.put(replyName(snapshot.job, call), encodeReply(asReply(files)));
        if (!(error instanceof BadAudioError)) throw error;
        await report.badAudio(error, progress);
      },
    );
    if (!ready) return undefined;
    recordLaneSuccess(context, call);
    return this.succeed(await storeFiles(context.storage, ready), progress);
  }
}
