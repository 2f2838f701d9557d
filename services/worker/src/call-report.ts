import { type Checkpoint, type JobError, Problem, type Warning } from "@onetake/contracts";
import {
  type Call,
  endLook,
  type Finding,
  keepCheckpoint,
  type Miss,
  missResult,
  resendByRule,
  type Rule,
  type Setback,
  type Snapshot,
  type StoredFile,
  succeed,
  sufferSetback,
} from "@onetake/ledger";
import type { Failure } from "@onetake/providers";
import { isRedisOutage } from "@onetake/redis";
import pRetry from "p-retry";
import type { WorkerContext } from "./context.ts";
import { removeStrays } from "./media-files.ts";
import { NEVER_AGAIN, resendRuleFor, retryPolicyFor } from "./policies.ts";

/** What is reported may be paid for and known to nobody else, so it outwaits any outage. */
const outwaitRedis = <T>(step: () => Promise<T>): Promise<T> =>
  pRetry(step, {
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
    const { index, take } = this.call;
    const billedUnits = this.billedUnits(files.length, reply.billedUnits);
    const result = { take, files, billedUnits, warnings: warningsFor(this.call, files), traceId: reply.traceId };
    const after = await this.commit((draft) => succeed(draft, index, result));
    this.log("succeeded");
    await removeStrays(this.context.storage, files, after.calls.get(index)?.files);
  }

  /** Only the images that came are charged. Speech goes by the provider's count, if it gave one. */
  billedUnits(fileCount: number, counted?: number): number | undefined {
    return this.call.order.medium === "image" ? Math.min(fileCount, this.call.units) : counted;
  }

  /** Gives whether the call now goes on from this checkpoint. */
  async accepted(progress: { checkpoint: Checkpoint; waitMs: number; traceId?: string }): Promise<boolean> {
    const { index, take, state } = this.call;
    const call = (await this.commit((draft) => keepCheckpoint(draft, this.call, progress))).calls.get(index);
    if (state !== "accepted") this.log("accepted");
    return call?.state === "accepted" && call.take === take && call.checkpoint === progress.checkpoint;
  }

  async missed(miss: Miss): Promise<void> {
    await this.inTurn(() => this.changeAll((draft) => missResult(draft, this.call, miss)));
    this.log("missed", "result_unavailable");
  }

  async failed(setback: Setback): Promise<void> {
    const provider = this.context.catalogue.providerNamed(this.call.order.provider);
    const policy = provider ? retryPolicyFor(provider, this.call) : NEVER_AGAIN;
    const rule: Rule = (draft) => sufferSetback(draft, this.call, setback, policy);
    await this.inTurn(() => (setback.kind === "unknown" ? this.changeOrResend(rule) : this.changeAll(rule)));
    this.log(setback.kind, setback.error.code);
  }

  async looked(finding: Finding): Promise<void> {
    await this.inTurn(() => this.changeOrResend((draft) => endLook(draft, this.call, finding)));
  }

  /** Loads this call alone, unless the job may have a doubt, which is summed up from all of them. */
  commit(rule: Rule): Promise<Snapshot> {
    const isPlain = !this.last && !this.snapshot.job.tally.uncertain;
    return this.inTurn(() =>
      isPlain ? this.context.ledger.jobs.change(this.snapshot, this.call.index, rule) : this.changeAll(rule),
    );
  }

  private inTurn(change: () => Promise<Snapshot>): Promise<Snapshot> {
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
      return await this.changeAll((draft) => {
        rule(draft);
        resendByRule(draft, index, resend);
      });
    } catch (error) {
      if (!(error instanceof Problem)) throw error;
      return this.changeAll((draft) => {
        rule(draft);
        draft.record({
          type: "checked",
          call: index + 1,
          code: error.code,
          message: `It is not bought again. ${error.message}`,
        });
      });
    }
  }

  /** Only codes: a provider's message may quote the text. */
  private log(outcome: string, code?: JobError["code"]): void {
    const { id: jobId, requestId } = this.snapshot.job;
    const { index, attempts: attempt, order } = this.call;
    const durationMs = Date.now() - this.startedAt;
    const facts = { jobId, requestId, provider: order.provider, call: index + 1, attempt, outcome, code, durationMs };
    this.context.log.info(facts, "attempt ended");
  }
}

export function toSetback(failure: Failure): Setback {
  const { message, layer = "provider", traceId } = failure;
  const errorOf = (code: JobError["code"]): JobError => ({ code, layer, message });
  switch (failure.kind) {
    case "unavailable":
      return { kind: "unavailable", error: errorOf("provider_unavailable"), traceId, waitMs: failure.waitMs };
    case "throttled":
      return { kind: "not_tried", error: errorOf("provider_unavailable"), traceId };
    case "refused":
      return { kind: "refused", error: errorOf(failure.code), traceId };
    case "unknown":
      return { kind: "unknown", error: { ...errorOf("outcome_unknown"), cause: failure.cause }, traceId };
  }
}

function warningsFor({ order }: Call, files: StoredFile[]): Warning[] {
  if (order.medium !== "image") return [];
  const warnings: Warning[] = [];
  if (files.length < order.count) {
    const message = `The provider gave ${files.length} of ${order.count} images. Only those are charged.`;
    warnings.push({ code: "fewer_images", message });
  }
  const odd = files.find(({ width, height }) => width !== order.width || height !== order.height);
  if (odd) {
    const message = `The provider gave ${odd.width}x${odd.height}, not ${order.width}x${order.height}.`;
    warnings.push({ code: "size_differs", message });
  }
  return warnings;
}
