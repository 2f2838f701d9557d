import type { Checkpoint, JobError, Warning } from "@onetake/contracts";
import {
  type Call,
  isRedisOutage,
  keepCheckpoint,
  type Miss,
  missResult,
  type Rule,
  type Scope,
  type Setback,
  type Snapshot,
  type StoredFile,
  succeed,
  sufferSetback,
} from "@onetake/ledger";
import type { Failure } from "@onetake/providers";
import pRetry from "p-retry";
import type { WorkerContext } from "./context.ts";
import { removeStrays } from "./media-files.ts";

/** Tells the ledger, and the log, what came of one step of one call. */
export class CallReport {
  private readonly startedAt = Date.now();

  constructor(
    private readonly context: WorkerContext,
    readonly snapshot: Snapshot,
    readonly call: Call,
  ) {}

  async succeeded(files: StoredFile[], reply: { billedUnits?: number; traceId?: string } = {}): Promise<void> {
    const { index, take } = this.call;
    const billedUnits = this.billedUnits(files.length, reply.billedUnits);
    const result = { take, files, billedUnits, warnings: warningsFor(this.call, files), traceId: reply.traceId };
    const after = await this.commit(index, (draft) => succeed(draft, index, result));
    this.log("succeeded");
    await removeStrays(this.context.storage, files, after.calls.get(index)?.files);
  }

  /** Only the images that came are charged. Speech goes by the provider's count, if it gave one. */
  billedUnits(fileCount: number, counted?: number): number | undefined {
    return this.call.order.medium === "image" ? Math.min(fileCount, this.call.units) : counted;
  }

  async missed(miss: Miss): Promise<void> {
    await this.commit("all", (draft) => missResult(draft, this.call, miss));
    this.log("missed", "result_unavailable");
  }

  async accepted(progress: { checkpoint: Checkpoint; waitMs: number; traceId?: string }): Promise<void> {
    await this.commit(this.call.index, (draft) => keepCheckpoint(draft, this.call, progress));
    if (this.call.state !== "accepted") this.log("accepted");
  }

  async failed(setback: Setback): Promise<void> {
    const provider = this.context.catalogue.providers.get(this.call.order.provider);
    const onUncertain = provider?.entry.onUncertain ?? (this.call.unitPrice === 0 ? "resend" : "hold");
    const policy = {
      maxRetries: provider?.entry.maxRetries ?? 0,
      deduplicates: provider?.adapter.deduplicates ?? false,
      resendWhenUncertain: onUncertain === "resend",
    };
    await this.commit("all", (draft) => sufferSetback(draft, this.call, setback, policy));
    this.log(setback.kind, setback.error.code);
  }

  /** What is reported here may be paid for and known to nobody else, so it outwaits any outage. */
  commit(scope: Scope, rule: Rule): Promise<Snapshot> {
    const target = scope === "all" ? this.snapshot.job.id : this.snapshot;
    return pRetry(() => this.context.ledger.jobs.change(target, scope, rule), {
      retries: Infinity,
      minTimeout: 200,
      maxTimeout: 2_000,
      shouldRetry: ({ error }) => isRedisOutage(error),
    });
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
  const setback = (kind: Setback["kind"], code: JobError["code"]): Setback => ({
    kind,
    error: { code, layer, message },
    traceId,
  });
  switch (failure.kind) {
    case "unavailable":
      return setback("unavailable", "provider_unavailable");
    case "throttled":
      return setback("not_tried", "provider_unavailable");
    case "refused":
      return setback("refused", failure.code);
    case "unknown":
      return setback("unknown", "outcome_unknown");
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
