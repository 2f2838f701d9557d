import type { AdminJob, Receipt } from "@onetake/contracts";
import { type JobWithInput, outputsOf, toReceipt } from "@onetake/ledger";
import { voicesIn } from "./admission/policy.ts";
import type { ApiContext } from "./context.ts";

/** The ledger's receipt, with what only the present moment can add. */
export async function receiptOf({ laneWaits }: ApiContext, found: JobWithInput, baseUrl: string): Promise<Receipt> {
  const receipt = toReceipt(found, baseUrl);
  return { ...receipt, warnings: [...receipt.warnings, ...(await laneWaits.warningsFor(found.job))] };
}

export async function adminJobOf(context: ApiContext, found: JobWithInput, baseUrl: string): Promise<AdminJob> {
  const { job, input } = found;
  return {
    ...(await receiptOf(context, found, baseUrl)),
    outputs: outputsOf(job, baseUrl),
    tenant: job.tenant,
    keyId: job.account.keyId,
    providers: job.providers,
    consents: voicesIn(input).map((voiceId) => ({
      voiceId,
      consent: context.catalogue.voices.get(voiceId)?.consent ?? null,
    })),
    webhookHost: job.webhook ? new URL(job.webhook.url).host : null,
  };
}
