import { randomUUID } from "node:crypto";
import { AFTER_FAILURE, type Call, listenMs, markSending, type SendMark, type Snapshot } from "@onetake/ledger";
import type { Reservation } from "@onetake/net";
import type { Provider, Template } from "@onetake/providers";
import { CallReport } from "./call-report.ts";
import type { WorkerContext } from "./context.ts";
import { keepReply } from "./keep-reply.ts";
import { LateListener } from "./late-listener.ts";
import type { Lifecycle } from "./lifecycle.ts";

/** After the provider's time is up, the time that a live sender has to store the reply or to say that it is late. */
const REPORT_GRACE_MS = 3_000;

const SLOW_MARK_MS = 500;

interface CallToSend {
  seen: Snapshot;
  unsent: Call;
  provider: Provider;
  references?: Buffer[];
  template?: Template;
}

interface Timing {
  deadline: number;
  until: number;
  hangUp: AbortSignal;
  onLateRecorded: () => void;
}

/** Resolves once the call has ended or is late. A late one goes on, and no longer takes a place in the concurrency. */
export function attempt(context: WorkerContext, lifecycle: Lifecycle, toSend: CallToSend): Promise<void> {
  const { seen, unsent, provider } = toSend;
  const deadline = Date.now() + provider.timeoutMs(unsent.order.medium);
  const until = deadline + listenMs(unsent, provider.retrySettings);
  return new Promise((resolve, reject) => {
    const work = connectAndSend(context, toSend, {
      deadline,
      until,
      hangUp: lifecycle.hangingUp.signal,
      onLateRecorded: resolve,
    });
    lifecycle.track(work, until).then(resolve, (error: Error) => {
      // If the call is late, its queue has stopped waiting and would never hear of this.
      if (Date.now() > deadline) context.log.error({ jobId: seen.job.id, err: error }, "late call failed");
      reject(error);
    });
  });
}

/** The connection comes before the mark, so that a sender which dies while it dials leaves no doubt. */
async function connectAndSend(context: WorkerContext, toSend: CallToSend, timing: Timing): Promise<void> {
  const { seen, unsent, provider } = toSend;
  const { order } = unsent;
  const dialledAt = Date.now();
  const connection = await provider.connect(timing.deadline, timing.hangUp);
  if (connection && "kind" in connection) {
    const { outcome } = AFTER_FAILURE[connection.kind];
    context.meters.countAttempt(order.provider, order.medium, outcome, Date.now() - dialledAt);
    return new CallReport(context, seen, unsent).notConnected(newMark(context, toSend), connection);
  }
  try {
    await markAndSend(context, toSend, timing, connection);
  } finally {
    connection?.release();
  }
}

function newMark({ now }: WorkerContext, { seen, unsent, provider }: CallToSend): SendMark {
  const { index, ticket, order } = unsent;
  return {
    token: randomUUID(),
    rescueAt: now() + provider.timeoutMs(order.medium) + REPORT_GRACE_MS,
    clientRequestId: `${seen.job.id}.${index + 1}.${ticket}`,
    likeness: provider.likenessOf(order),
  };
}

/** Records the call as `sending`, sends it, and keeps the reply. */
async function markAndSend(
  context: WorkerContext,
  { seen, unsent, provider, references, template }: CallToSend,
  { deadline, ...listening }: Timing,
  connection?: Reservation,
): Promise<void> {
  const { ledger, meters, live } = context;
  const { index, order, take } = unsent;
  const jobId = seen.job.id;
  const timeoutMs = provider.timeoutMs(order.medium);
  const mark = newMark(context, { seen, unsent, provider });
  const markedFrom = Date.now();
  const marked = await ledger.jobs.change(seen, index, (edit) => markSending(edit, unsent, mark));
  const call = marked.calls.get(index);
  if (call?.token !== mark.token) return;
  const report = new CallReport(context, marked, call);
  // If the mark had to wait for Redis, a call sent now could run out of time and end in doubt for no reason.
  if (Date.now() - markedFrom > Math.max(timeoutMs / 10, SLOW_MARK_MS)) {
    const message = "The attempt was put off, unsent, because Redis was slow.";
    return report.failed({ kind: "throttled", layer: "service", message });
  }

  const late = new LateListener(context, report, { ...listening, token: mark.token });
  const broadcast = provider.streams(order) ? live.broadcast({ jobId, index }, { token: mark.token, take }) : undefined;
  const sentAt = Date.now();
  try {
    const idempotencyKey = `${jobId}.${index}.${take}`;
    const { clientRequestId } = mark;
    const sending = {
      deadline,
      idempotencyKey,
      clientRequestId,
      late,
      connection,
      references,
      template,
      isPriced: call.unitPrice > 0,
      isInDoubt: call.inDoubt,
      onChunk: broadcast?.write,
    };
    const sent = await provider.send(order, sending);
    broadcast?.end(sent.kind === "replied" && !sent.reply.cut ? "whole" : "cut");
    const ms = Date.now() - sentAt;
    const count = (outcome: string): void => meters.countAttempt(order.provider, order.medium, outcome, ms);
    const wasHungUp = sent.kind === "unknown" && listening.hangUp.aborted;
    await keepReply(context, report, provider, wasHungUp ? { ...sent, cause: "worker_stopped" } : sent, count);
  } finally {
    await late.end();
  }
}
