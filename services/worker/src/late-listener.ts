import { targetOf } from "@onetake/contracts";
import { loseListener } from "@onetake/ledger";
import type { LateListening } from "@onetake/net";
import { LATE_LEASE_MS, type LateCall } from "@onetake/queue";
import type { CallReport } from "./call-report.ts";
import type { WorkerContext } from "./context.ts";

/** If Redis is away for longer than a lease, a renewal is then already waiting to be sent when it returns. */
const RENEW_EVERY_MS = LATE_LEASE_MS / 3;

/** Tells the ledger that a call is past its timeout, and for as long as that lasts, that its sender is alive. */
export class LateListener implements LateListening {
  readonly until: number;
  readonly hangUp: AbortSignal;
  private readonly lateCall: LateCall;
  private renewal?: NodeJS.Timeout;
  private recording?: Promise<void>;

  constructor(
    private readonly context: WorkerContext,
    private readonly report: CallReport,
    private readonly options: Pick<LateListening, "until" | "hangUp"> & { token: string; onLateRecorded: () => void },
  ) {
    const { index, order } = report.call;
    this.until = options.until;
    this.hangUp = options.hangUp;
    this.lateCall = { jobId: report.snapshot.job.id, index, token: options.token, target: targetOf(order) };
  }

  readonly onLate = (): void => {
    const { now, queues, log } = this.context;
    const { order } = this.report.call;
    // A lease that cannot be written only ends the job's wait early. The reply still counts.
    const lease = (): void => void queues.lateCalls.lease(order, this.lateCall).catch(() => undefined);
    lease();
    this.renewal = setInterval(lease, RENEW_EVERY_MS);
    const message = `${order.provider} did not answer within its timeoutSeconds.`;
    this.recording = this.report
      .failed(
        { kind: "unknown", layer: "network", message, cause: "timeout" },
        { listenUntil: now() + this.until - Date.now() },
      )
      .catch((error: unknown) => log.error({ jobId: this.lateCall.jobId, err: error }, "timeout not recorded"))
      .then(this.options.onLateRecorded);
  };

  /** Call this after the last report. If the lease cannot be released, it runs out by itself. */
  async end(): Promise<void> {
    if (!this.recording) return;
    clearInterval(this.renewal);
    await this.recording;
    await this.context.queues.lateCalls.release(this.report.call.order, this.lateCall).catch(() => undefined);
  }
}

/** Stops waiting for the late calls whose senders have died. */
export async function endLapsedCalls({ ledger, queues, catalogue }: WorkerContext): Promise<void> {
  const lanes = catalogue.lanes.map(async (lane) => {
    for (const call of await queues.lateCalls.lapsed(lane)) {
      await ledger.jobs.change(call.jobId, "all", (edit) => loseListener(edit, call));
      await queues.lateCalls.release(lane, call);
    }
  });
  await Promise.all(lanes);
}
