import { fromMicros, type JobRequest, type KeyInfo, Problem, type Quote } from "@onetake/contracts";
import { estimateFor, type JobWithInput, type NewJob } from "@onetake/ledger";
import type { ApiContext } from "../context.ts";
import { fingerprintOf } from "./fingerprint.ts";
import { planJob } from "./plan.ts";

export interface Caller {
  key: KeyInfo;
  /** Where this caller reaches us. */
  baseUrl: string;
}

export type Submission = { quote: Quote } | (JobWithInput & { quote?: undefined; isNew: boolean });

/** The one way in for a job, whichever route or tool it came by. */
export async function submit(context: ApiContext, caller: Caller, request: JobRequest): Promise<Submission> {
  const { jobs } = context.ledger;
  const findExisting = (): Promise<JobWithInput | undefined> =>
    jobs.findByRequestId(caller.key.tenant, request.requestId);

  if (request.confirmExecution === undefined) {
    const existing = await findExisting();
    return {
      quote: existing ? quoteExisting(sameRequest(existing, request)) : quoteNew(await vet(context, caller, request)),
    };
  }

  try {
    const admitted = await jobs.admit(await vet(context, caller, request));
    return admitted.isNew ? admitted : sameRequest(admitted, request);
  } catch (error) {
    // A replay is answered even if the request would be refused today. Looking only now keeps it off the usual path.
    const existing = error instanceof Problem && (await findExisting());
    if (!existing) throw error;
    return { ...sameRequest(existing, request), isNew: false };
  }
}

/** Runs every check, and stores nothing. */
async function vet(
  { catalogue, webhookGuard }: ApiContext,
  { key, baseUrl }: Caller,
  request: JobRequest,
): Promise<NewJob> {
  const { kind, requestId, webhookUrl, metadata } = request;
  const plan = planJob(catalogue, request);
  const refusal = webhookUrl && (await webhookGuard.refusal(new URL(webhookUrl)));
  if (refusal) {
    const message = `is refused: ${refusal} Use a public address, or have the operator list this one in ONETAKE_WEBHOOK_ALLOW`;
    throw Problem.ofField("webhookUrl", message, "webhook_not_allowed");
  }
  return {
    ...plan,
    tenant: key.tenant,
    keyId: key.id,
    requestId,
    kind,
    fingerprint: fingerprintOf(request, plan.defaults),
    currency: catalogue.currency,
    metadata: Object.keys(metadata).length > 0 ? metadata : undefined,
    webhook: webhookUrl ? { url: webhookUrl, baseUrl } : undefined,
  };
}

function sameRequest<Found extends JobWithInput>(found: Found, request: JobRequest): Found {
  const { id, fingerprint, defaults } = found.job;
  if (fingerprint === fingerprintOf(request, defaults)) return found;
  const detail = `This requestId belongs to ${id}, which was submitted with a different body. Send that body to get that job, or choose a new requestId.`;
  throw new Problem("request_id_conflict", detail, { jobId: id });
}

const quoteNew = ({ requestId, currency, orders }: NewJob): Quote => ({
  dryRun: true,
  requestId,
  cost: { currency, estimated: fromMicros(estimateFor(orders)) },
  calls: orders.length,
  needsApproval: false,
  existingJobId: null,
  message: "Nothing was queued. To run this, send it again with confirmExecution set to the requestId.",
});

const quoteExisting = ({ job }: JobWithInput): Quote => ({
  dryRun: true,
  requestId: job.requestId,
  cost: { currency: job.currency, estimated: 0 },
  calls: 0,
  needsApproval: false,
  existingJobId: job.id,
  message: `This request has made ${job.id} already. Confirming returns that job and costs nothing more.`,
});
