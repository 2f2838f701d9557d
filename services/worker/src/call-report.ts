import {
  type Checkpoint,
  type Failure,
  type JobError,
  Problem,
  type RetrySettings,
  type StoredFile,
} from "@onetake/contracts";
import { MEDIUMS } from "@onetake/kinds";
import {
  AFTER_FAILURE,
  type BadAudio,
  type Call,
  endLook,
  type FailureContext,
  type FetchFailure,
  isEmptied,
  keepCheckpoint,
  type LookResult,
  markSending,
  NO_RETRIES,
  recordBadAudio,
  recordFetchFailure,
  recordSendFailure,
  replyName,
  resendByRule,
  type Rule,
  scopeOf,
  type SendMark,
  type Snapshot,
  succeed,
} from "@onetake/ledger";
import { noteInTrace } from "@onetake/queue";
import { isRedisOutage } from "@onetake/redis";
import type { WorkerContext } from "./context.ts";
import { recordLaneFailure, recordLaneSuccess } from "./lane-health.ts";
import { askToPrepare } from "./prepare.ts";
import { resendRuleFor } from "./resend-terms.ts";
import { removeStrays } from "./result-files.ts";
import { retryIfFailed } from "./retry-if-failed.ts";

/** A report may be the only record of a paid result, so it is retried until Redis is back. */
const outwaitRedis = <T>(step: () => Promise<T>): Promise<T> =>
  retryIfFailed(step, {
    retries: Infinity,
    minTimeout: 200,
    maxTimeout: 2_000,
    shouldRetry: ({ error }) => isRedisOutage(error),
  });

/** Tells the ledger, and the log, what came of one step of one call. */
export class CallReport {
  private readonly startedAt = Date.now();
  /** The report before this one. That a call is late must reach the ledger ahead of what then came of it. */
  private last?: Promise<unknown>;

  constructor(
    private readonly context: WorkerContext,
    readonly snapshot: Snapshot,
    readonly call: Call,
  ) {}

  async succeeded(files: StoredFile[], reply: { billedUnits?: number; traceId?: string } = {}): Promise<void> {
    const { index, take, order } = this.call;
    const billedUnits = this.billedUnits(files.length, reply.billedUnits);
    const result = {
      take,
      files,
      billedUnits,
      warnings: MEDIUMS[order.medium].warningsFor(this.call, files),
      traceId: reply.traceId,
    };
    const after = await this.commit((edit) => succeed(edit, index, result));
    this.log("succeeded");
    askToPrepare(this.context, after.job, this.call);
    await removeStrays(this.context.storage, files, after.calls.get(index)?.files);
  }

  /** Call this once the reply is in storage. It stays there for the admin if it has failed the call. */
  async badAudio({ message }: Error, { billedUnits, traceId }: Omit<BadAudio, "message">): Promise<void> {
    const { context, call } = this;
    // The fault may lie in one text, which must not stop the provider's other calls.
    recordLaneSuccess(context, call);
    const { job, calls } = await this.afterEarlierReports(() =>
      this.changeAll((edit) => recordBadAudio(edit, call, { message, billedUnits, traceId }, this.settings)),
    );
    this.log("bad_audio", "bad_audio");
    if (isEmptied(job) || calls.get(call.index)?.take !== call.take)
      await context.storage.remove(replyName(job, call)).catch(() => undefined);
  }

  private get settings(): RetrySettings {
    return this.context.catalogue.providerNamed(this.call.order.provider)?.retrySettings ?? NO_RETRIES;
  }

  billedUnits(fileCount: number, counted?: number): number | undefined {
    const { order } = this.call;
    return MEDIUMS[order.medium].billedUnits(order, fileCount, counted);
  }

  /** Gives whether the call now goes on from this checkpoint. */
  async accepted(progress: { checkpoint: Checkpoint; waitMs: number; traceId?: string }): Promise<boolean> {
    const { index, take, state } = this.call;
    const call = (await this.commit((edit) => keepCheckpoint(edit, this.call, progress))).calls.get(index);
    if (state !== "accepted") this.log("accepted");
    return call?.state === "accepted" && call.take === take && call.checkpoint === progress.checkpoint;
  }

  async fetchFailed(failure: FetchFailure): Promise<void> {
    await this.afterEarlierReports(() => this.changeAll((edit) => recordFetchFailure(edit, this.call, failure)));
    this.log("missed", "result_unavailable");
  }

  async failed(failure: Failure, more: Omit<FailureContext, "settings"> = {}): Promise<void> {
    const { settings } = this;
    const rule: Rule = (edit) => recordSendFailure(edit, this.call, failure, { settings, ...more });
    await this.afterEarlierReports(() =>
      failure.kind === "unknown" ? this.changeOrResend(rule) : this.changeAll(rule),
    );
    this.logFailure(failure, more.isInOutage);
  }

  /** As `failed`, for a failure that also tells of the provider's health. */
  async providerFailed(failure: Failure): Promise<void> {
    const isInOutage = await recordLaneFailure(this.context, this.snapshot.job, this.call, failure);
    await this.failed(failure, { isInOutage });
  }

  /** For an unsent call that got no connection. The attempt begins and fails in one commit, so it is never `sending`. */
  async notConnected(mark: SendMark, failure: Failure): Promise<void> {
    const { context, call, settings } = this;
    const isInOutage = await recordLaneFailure(context, this.snapshot.job, call, failure);
    await this.changeAll((edit) => {
      markSending(edit, call, mark);
      const marked = edit.calls.get(call.index);
      if (marked?.token === mark.token) recordSendFailure(edit, marked, failure, { settings, isInOutage });
    });
    this.logFailure(failure, isInOutage, call.attempts + 1);
  }

  async looked(result: LookResult): Promise<void> {
    await this.afterEarlierReports(() => this.changeOrResend((edit) => endLook(edit, this.call, result)));
  }

  /** Loads this call and its repeats alone, unless the job may have a doubt, which is summed up from all of its calls. */
  commit(rule: Rule): Promise<Snapshot> {
    const known = this.call.repeats ? this.snapshot.job.id : this.snapshot;
    const isPlain = !this.last && !this.snapshot.job.tally.uncertain;
    return this.afterEarlierReports(() =>
      isPlain ? this.context.ledger.jobs.change(known, scopeOf(this.call), rule) : this.changeAll(rule),
    );
  }

  private afterEarlierReports(change: () => Promise<Snapshot>): Promise<Snapshot> {
    const run = (): Promise<Snapshot> => outwaitRedis(change);
    return (this.last = this.last ? this.last.then(run, run) : run());
  }

  private changeAll(rule: Rule): Promise<Snapshot> {
    return this.context.ledger.jobs.change(this.snapshot.job.id, "all", rule);
  }

  /** In one commit, so that a job which `onUncertain` takes care of is never seen to need a person. */
  private async changeOrResend(rule: Rule): Promise<Snapshot> {
    const { index } = this.call;
    const resend = await resendRuleFor(this.context, this.snapshot.job, this.call);
    if (!resend) return this.changeAll(rule);
    try {
      return await this.changeAll((edit) => {
        rule(edit);
        resendByRule(edit, index, resend);
      });
    } catch (error) {
      if (!(error instanceof Problem)) throw error;
      return this.changeAll((edit) => {
        rule(edit);
        edit.record({
          type: "checked",
          call: index + 1,
          code: error.code,
          message: `It is not bought again. ${error.message}`,
        });
      });
    }
  }

  private logFailure({ kind }: Failure, isInOutage?: boolean, attempt?: number): void {
    const { call, inOutage, outcome, code } = AFTER_FAILURE[kind];
    this.log((isInOutage ? inOutage : call) === "wait" ? "not_tried" : outcome, code, attempt);
  }

  /** Only codes: a provider's message may quote the text. */
  private log(outcome: string, code?: JobError["code"], attempt = this.call.attempts): void {
    const { id: jobId, requestId } = this.snapshot.job;
    const { index, order } = this.call;
    const durationMs = Date.now() - this.startedAt;
    const facts = { jobId, requestId, provider: order.provider, call: index + 1, attempt, outcome, code, durationMs };
    noteInTrace({
      "onetake.provider": order.provider,
      "onetake.call": index + 1,
      "onetake.attempt": attempt,
      "onetake.outcome": outcome,
    });
    this.context.log.info(facts, "attempt ended");
  }
}
