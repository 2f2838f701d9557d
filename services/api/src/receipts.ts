import { type AdminJob, type BulkAction, fromMicros, type Receipt, type Warning } from "@onetake/contracts";
import { KINDS } from "@onetake/kinds";
import {
  isCanceled,
  type Job,
  type JobWithInput,
  nextActionOf,
  outputsOf,
  settlesByOf,
  toReceipt,
} from "@onetake/ledger";
import type { ApiContext } from "./context.ts";

/** For someone who gives up on a job's calls, as it was when they decided, while those may still deliver. */
export function earlyDecisionWarnings(job: Job, action: BulkAction): Warning[] {
  const settlesBy = settlesByOf(job);
  if (!settlesBy || (action !== "resend" && action !== "abandon")) return [];
  const loss = action === "resend" ? "A resend may then have paid twice." : "An abandoned job does not get it.";
  return [{ code: "provider_waiting", message: `The result may still come, until ${settlesBy}. ${loss}` }];
}

/** The ledger's receipt, with what only the present moment can add. */
export async function receiptOf({ laneWaits }: ApiContext, found: JobWithInput, baseUrl: string): Promise<Receipt> {
  const receipt = toReceipt(found, baseUrl);
  return { ...receipt, warnings: [...receipt.warnings, ...(await laneWaits.warningsFor(found.job))] };
}

export async function adminJobOf(context: ApiContext, found: JobWithInput, baseUrl: string): Promise<AdminJob> {
  const { job, input } = found;
  return {
    ...(await receiptOf(context, found, baseUrl)),
    nextAction: nextActionOf(job, { isAdmin: true }),
    outputs: outputsOf(job, baseUrl),
    tenant: job.tenant,
    keyId: job.account.keyId,
    providers: job.providers,
    isCanceled: isCanceled(job),
    writtenOff: fromMicros(job.writtenOff ?? 0),
    consents: (KINDS[job.kind].uses(input ?? {}).voices ?? []).map((voiceId) => ({
      voiceId,
      consent: context.catalogue.voices.get(voiceId)?.consent ?? null,
    })),
    webhookHost: job.webhook ? new URL(job.webhook.url).host : null,
  };
}
