import { type JobRequest, type PlannedCall, Problem, type Quote } from "@onetake/contracts";
import type { Plan } from "@onetake/kinds";
import {
  filePrefix,
  type Job,
  type JobWithInput,
  newFileSecret,
  type NewJob,
  type Snapshot,
  type Terms,
} from "@onetake/ledger";
import { isRedisFull } from "@onetake/redis";
import { removeAll, StorageError } from "@onetake/storage";
import type { ApiContext } from "../context.ts";
import { fingerprintOf } from "./fingerprint.ts";
import { copyInputs, type Inputs, loadInputs, withHashes } from "./inputs.ts";
import { planJob } from "./plan.ts";
import { checkAllowed, limitsOf, type Payer, type PayerLimits } from "./policy.ts";
import { quoteExisting, quoteNew } from "./quotes.ts";
import { copyReusedFiles, expiredAmong, loadBases } from "./retakes.ts";

export interface Caller {
  key: Payer;
  /** Where this caller reaches us. */
  baseUrl: string;
  /** Worked out once, by whoever submits many jobs at once. */
  limits?: PayerLimits;
  /** The job is one of a batch, which has a line of its own in each queue. */
  isBatch?: boolean;
  /** In place of the catalogue's limit. */
  speechChars?: number;
  /** In place of the request's own, for one that was translated from other fields. */
  fingerprint?: string;
  /** Files that came with the request. */
  inputs?: Inputs;
}

type Admitted = JobWithInput & { quote?: undefined; isNew: boolean };
export type Submission = { quote: Quote } | Admitted;

/** The one way in for a job, whichever route or tool it came by. */
export async function submit(context: ApiContext, caller: Caller, request: JobRequest): Promise<Submission> {
  const findExisting = (): Promise<JobWithInput | undefined> =>
    context.ledger.jobs.findByRequestId(caller.key.tenant, request.requestId);

  if (request.confirmExecution === undefined) {
    const existing = await findExisting();
    if (existing) return { quote: quoteExisting((await sameRequest(context, caller, request, existing)).job) };
    const { job, terms, quoteNotes, bases } = await validate(context, caller, request);
    const quote = quoteNew(await context.ledger.jobs.quote(job, terms), quoteNotes?.());
    return { quote: { ...quote, expiredBases: expiredAmong(bases) } };
  }

  let admitted: Admitted;
  try {
    admitted = await admit(context, await validate(context, caller, request));
  } catch (error) {
    // A replay is answered even if the request would be refused today. Looking only now keeps it off the usual path.
    const existing = (error instanceof Problem || isRedisFull(error)) && (await findExisting());
    if (!existing) throw error;
    admitted = { ...existing, isNew: false };
  }
  return admitted.isNew ? admitted : sameRequest(context, caller, request, admitted);
}

interface Validated {
  job: NewJob;
  inputs: Inputs;
  bases: Snapshot[];
  terms: Terms;
  quoteNotes: Plan["quoteNotes"];
}

/** Runs every check but those on money, which the ledger makes as it reserves. Stores nothing. */
async function validate(context: ApiContext, caller: Caller, request: JobRequest): Promise<Validated> {
  const { key, baseUrl, limits = await limitsOf(context, key) } = caller;
  const { catalogue, webhookGuard } = context;
  const { kind, requestId, webhookUrl, metadata, basedOn } = request;
  const bases = basedOn ? await loadBases(context, key.tenant, basedOn) : [];
  const inputs = await loadInputs(context, key.tenant, request, caller.inputs);
  const plan = planJob(request, { catalogue, policy: key, bases, inputs, speechChars: caller.speechChars });
  const providersOf = (calls: PlannedCall[]): string[] =>
    calls.flatMap(({ order, files }) => (files ? [] : order.provider));
  const fallbackProviders = plan.fallback && providersOf(plan.fallback.calls);
  checkAllowed(limits, { kind, uses: plan.uses, providers: providersOf(plan.calls), fallbackProviders });
  // Files that no person has passed stay hidden, whichever key borrows them.
  const borrowsUnreviewed =
    (bases.some(({ job }) => job.needsReview) && plan.calls.some(({ files }) => files)) ||
    [...inputs.values()].some(({ needsReview }) => needsReview);
  const refusal = webhookUrl && (await webhookGuard.refusal(new URL(webhookUrl)));
  if (refusal) {
    const message = `is refused: ${refusal} Use a public address, or have the operator list this one in ONETAKE_WEBHOOK_ALLOW`;
    throw Problem.ofField("webhookUrl", message, "webhook_not_allowed");
  }
  const job = {
    calls: plan.calls,
    input: plan.input,
    defaults: plan.defaults,
    recipe: plan.recipe,
    needsApproval: plan.needsApproval,
    format: plan.format,
    alwaysAssemble: plan.alwaysAssemble,
    tenant: key.tenant,
    isBatch: caller.isBatch,
    needsReview: borrowsUnreviewed || undefined,
    fallback: plan.fallback,
    fellBackTo: plan.fellBackTo,
    requestId,
    kind,
    fingerprint: caller.fingerprint ?? fingerprintOf(request, plan.defaults),
    hashedFingerprint:
      inputs.size > 0 && !caller.fingerprint ? fingerprintOf(withHashes(request, inputs), plan.defaults) : undefined,
    secret: newFileSecret(),
    currency: catalogue.currency,
    metadata: Object.keys(metadata).length > 0 ? metadata : undefined,
    webhook: webhookUrl ? { url: webhookUrl, baseUrl } : undefined,
  };
  return { job, inputs, bases, terms: limits.terms, quoteNotes: plan.quoteNotes };
}

async function admit({ ledger, storage }: ApiContext, { job, inputs, terms }: Validated): Promise<Admitted> {
  if (inputs.size === 0 && !job.calls.some(({ files }) => files)) return ledger.jobs.admit(job, terms);
  await ledger.copies.begin(job);
  // After any other error the copies are left to a worker: a command that timed out may still run, and the job would need them.
  let outcome: "admitted" | "turned away" | undefined;
  try {
    await copyInputs(storage, job, inputs);
    const admitted = await ledger.jobs.admit(await copyReusedFiles(storage, job), terms);
    outcome = admitted.isNew ? "admitted" : "turned away";
    return admitted;
  } catch (error) {
    if (error instanceof Problem || error instanceof StorageError || isRedisFull(error)) outcome = "turned away";
    throw error;
  } finally {
    if (outcome === "turned away") await removeAll(storage, filePrefix(job));
    if (outcome) await ledger.copies.end(job).catch(() => undefined);
  }
}

async function sameRequest<Found extends JobWithInput>(
  context: ApiContext,
  caller: Caller,
  request: JobRequest,
  found: Found,
): Promise<Found> {
  const { job } = found;
  const fingerprint = caller.fingerprint ?? fingerprintOf(request, job.defaults);
  if (fingerprint !== job.fingerprint && job.hashedFingerprint) {
    const inputs = await loadInputs(context, job.tenant, request).catch((error: unknown) => {
      if (!(error instanceof Problem)) throw error;
    });
    if (inputs && fingerprintOf(withHashes(request, inputs), job.defaults) === job.hashedFingerprint) return found;
  }
  checkFingerprint(job, fingerprint);
  return found;
}

export function checkFingerprint({ id, fingerprint }: Job, presented: string): void {
  if (fingerprint === presented) return;
  const detail = `This requestId belongs to ${id}, which was submitted with a different body. Send that body to get that job, or choose a new requestId.`;
  throw new Problem("request_id_conflict", detail, { jobId: id });
}
