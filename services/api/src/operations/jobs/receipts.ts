import { type AdminJob, type BulkAction, fromMicros, type Receipt, type Warning } from "@onetake/contracts";
import { KINDS } from "@onetake/kinds";
import {
  isCanceled,
  isHeld,
  type Job,
  type JobWithInput,
  nextActionOf,
  outputsOf,
  settlesByOf,
  toReceipt,
} from "@onetake/ledger";
import type { ApiContext } from "../../context/index.ts";
import { titleOf } from "./title.ts";

/** For someone who gives up on a job's calls, as it was when they decided, while those may still deliver. */
export function earlyDecisionWarnings(job: Job, action: BulkAction): Warning[] {
  const settlesBy = settlesByOf(job);
  if (!settlesBy || (action !== "resend" && action !== "abandon")) return [];
  const loss = action === "resend" ? "A resend may then have paid twice." : "An abandoned job does not get it.";
  return [{ code: "provider_waiting", message: `The result may still come, until ${settlesBy}. ${loss}` }];
}

/** The ledger's receipt, with what only the present moment can add. */
export async function receiptOf(context: ApiContext, found: JobWithInput, baseUrl: string): Promise<Receipt> {
  const receipt = toReceipt(found, baseUrl);
  if (receipt.status !== "Pending") return receipt;
  if (found.job.isScheduled) return receipt;
  const [waits, queuePosition] = await Promise.all([
    context.laneWaits.warningsFor(found.job),
    queuePositionOf(context, found.job),
  ]);
  return { ...receipt, queuePosition, warnings: [...receipt.warnings, ...waits] };
}

/** The job is accepted whether or not Redis can say where it stands, so a fault gives null. */
async function queuePositionOf({ ledger, queues }: ApiContext, job: Job): Promise<number | null> {
  const { id: jobId, tenant, stage, firstInLine, parked, tally } = job;
  if (isHeld(stage) || (parked && parked === tally.unsent && stage === "queued")) return null;
  if (!firstInLine) return stage === "queued" ? null : 0;
  const count = (): Promise<number | undefined> => queues.countAhead({ type: "send", jobId, tenant, ...firstInLine });
  try {
    // After a retry or an approval, the step may still be on its way to the queue.
    return (await count()) ?? (await ledger.handOff.done().then(count)) ?? 0;
  } catch {
    return null;
  }
}

export const voicesOf = ({ job, input }: JobWithInput): string[] =>
  (job.fellBackTo ?? KINDS[job.kind].uses(input ?? {})).voices ?? [];

export const consentsOf = ({ catalogue }: ApiContext, voices: string[]): AdminJob["consents"] =>
  voices.map((voiceId) => ({ voiceId, consent: catalogue.voices.get(voiceId)?.consent ?? null }));

export async function adminJobOf(context: ApiContext, found: JobWithInput, baseUrl: string): Promise<AdminJob> {
  const { job } = found;
  return {
    ...(await receiptOf(context, found, baseUrl)),
    title: titleOf(found),
    nextAction: nextActionOf(job, { isAdmin: true }),
    outputs: outputsOf(job, baseUrl),
    turnTimes: job.outputs?.[0]?.turnTimes,
    keyId: job.account.keyId,
    providers: job.providers,
    isCanceled: isCanceled(job),
    inDoubt: fromMicros(job.status === "Uncertain" ? job.reserved : 0),
    waitsFor: job.haltedBy ?? job.parkedFor?.reason ?? null,
    writtenOff: fromMicros(job.writtenOff ?? 0),
    consents: consentsOf(context, voicesOf(found)),
    webhookHost: job.webhook ? new URL(job.webhook.url).host : null,
  };
}
