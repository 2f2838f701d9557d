import { DAY_MS, isToBuy, type JobRequest, LIMITS, type PlannedCall, Problem, type Quote } from "@onetake/contracts";
import { doubtMessage, type Job, type JobWithInput, newFileSecret, type NewJob, type Terms } from "@onetake/ledger";
import { noteInTrace, traced } from "@onetake/queue";
import { isRedisFull } from "@onetake/redis";
import type { ApiContext } from "../context/index.ts";
import { loadNamedBases } from "./bases.ts";
import { admitWithCopies, ReadingGone } from "./copies.ts";
import { contentHashOf, fingerprintOf } from "./fingerprint.ts";
import { type Inputs, loadInputs, withHashes } from "./inputs.ts";
import { checkAllowed, checkWebhookUrl, limitsOf, type Payer, type PayerLimits, termsOf } from "./policy.ts";
import { planPurchase, type PurchasePlan } from "./purchase-plan.ts";
import { doubtsOf, priceOnce, quoteExisting, quoteNeedless, quoteNew, withSameJob } from "./quotes.ts";
import { noteRefusal } from "./refusals.ts";
import { reusesByRule } from "./reuse.ts";
import { findSameJob } from "./same-job.ts";

/** How often a request is planned, if the jobs that it would reuse keep being erased meanwhile. */
const MOST_PLANS = 4;

export interface Caller {
  key: Payer;
  /** Where this caller reaches us. */
  baseUrl: string;
  /** Worked out once, by whoever submits many jobs at once. */
  limits?: PayerLimits;
  /** The job is one of a batch, which has a line of its own in each queue. */
  isBatch?: boolean;
  /** The calls that a batch's earlier quotes have priced, by project and reuse key. Its jobs will buy each only once. */
  priced?: Set<string>;
  /** In place of the catalogue's limit. */
  speechChars?: number;
  /** In place of the request's own, for one that was translated from other fields. */
  fingerprint?: string;
  /** Files that came with the request. */
  inputs?: Inputs;
  /** Whether speech is reused where neither the request nor the key says. */
  reusesSpeech?: boolean;
  /** An agent is told of the same thing's earlier job, and may never buy what is in doubt. */
  isAgent?: boolean;
  /** In place of the request's own, or worked out already. The job can then be found by it, whether or not it reuses. */
  contentHash?: string;
}

type Admitted = JobWithInput & { quote?: undefined; isNew: boolean };
export type Submission = { quote: Quote } | Admitted;

/** The one way in for a job, whichever route or tool it came by. */
export async function submit(context: ApiContext, caller: Caller, request: JobRequest): Promise<Submission> {
  try {
    return await quoteOrAdmit(context, caller, request);
  } catch (error) {
    noteRefusal(context, caller.key, request, error);
    throw error;
  }
}

async function quoteOrAdmit(context: ApiContext, caller: Caller, request: JobRequest): Promise<Submission> {
  const findExisting = (): Promise<JobWithInput | undefined> =>
    context.ledger.jobs.findByRequestId(caller.key.tenant, request.requestId);

  if (request.confirmExecution === undefined) {
    const existing = await findExisting();
    if (existing) return { quote: quoteExisting((await sameRequest(context, caller, request, existing)).job) };
    return { quote: await quote(context, caller, request) };
  }

  let admitted: Admitted;
  try {
    admitted = await traced("admit", caller.key, (traceparent) => admit(context, caller, request, traceparent));
  } catch (error) {
    // A replay is answered even if the request would be refused today. Looking only now keeps it off the usual path.
    const existing = (error instanceof Problem || isRedisFull(error)) && (await findExisting());
    if (!existing) throw error;
    admitted = { ...existing, isNew: false };
  }
  return admitted.isNew ? admitted : sameRequest(context, caller, request, admitted);
}

function contentOf({ key, reusesSpeech, isAgent, contentHash }: Caller, request: JobRequest): string | undefined {
  const isKept = isAgent ?? (request.project !== undefined || reusesByRule(request, key, reusesSpeech));
  return contentHash ?? (isKept ? contentHashOf(request) : undefined);
}

/** For a request whose requestId is new. */
export async function quote(context: ApiContext, caller: Caller, request: JobRequest): Promise<Quote> {
  const { ledger } = context;
  const { key, baseUrl, isAgent } = caller;
  const content = { tenant: key.tenant, contentHash: contentOf(caller, request) };
  let plan: PurchasePlan | undefined;
  try {
    const validated = await validate(context, caller, request, content.contentHash);
    plan = validated.plan;
    if (caller.priced && request.project !== undefined) priceOnce(plan, request.project, caller.priced);
    const [job, same, expired] = await Promise.all([
      ledger.jobs.quote(validated.job, validated.terms),
      findSameJob(context, content, request, plan),
      plan.bases.length === 0 && plan.calls.some(isToBuy) ? newestInProject(context, key.tenant, request) : [],
    ]);
    return withSameJob(quoteNew(job, plan, { isAgent, expired }), same, baseUrl);
  } catch (error) {
    // What is paid for can be collected although the budget is spent, or its voice is gone.
    const mayCollect = error instanceof Problem && error.code !== "unavailable" && (isAgent ?? request.project);
    const same = mayCollect && (await findSameJob(context, content, request, plan));
    if (!same) throw error;
    return withSameJob(quoteNeedless(request.requestId, same, error.message), same, baseUrl);
  }
}

async function newestInProject({ ledger }: ApiContext, tenant: string, { project, reuse }: JobRequest): Promise<Job[]> {
  const id = project !== undefined && reuse !== false && (await ledger.projects.newestJobId(tenant, project));
  const job = id && (await ledger.jobs.record(id));
  return job ? [job] : [];
}

async function admit(
  context: ApiContext,
  caller: Caller,
  request: JobRequest,
  traceparent?: string,
): Promise<Admitted> {
  for (let plans = 1; ; plans++) {
    const { job, plan, inputs, terms } = await validate(context, caller, request, contentOf(caller, request));
    const [doubt] = job.refusesDoubt ? doubtsOf(plan, { evenIfAnew: caller.isAgent }) : [];
    if (doubt) throw new Problem("wrong_state", doubtMessage(doubt.jobId, doubt.turn), { jobId: doubt.jobId });
    try {
      job.traceparent = traceparent;
      const admitted = await admitWithCopies(context, job, inputs, terms);
      noteInTrace({
        "onetake.job_id": admitted.job.id,
        "onetake.kind": job.kind,
        "onetake.is_replay": !admitted.isNew,
      });
      return admitted;
    } catch (error) {
      if (!(error instanceof ReadingGone) || plans === MOST_PLANS) throw error;
    }
  }
}

interface Validated {
  job: NewJob;
  plan: PurchasePlan;
  inputs: Inputs;
  terms: Terms;
}

/** Runs every check but those on money, which the ledger makes as it reserves. Stores nothing. */
async function validate(
  context: ApiContext,
  caller: Caller,
  request: JobRequest,
  contentHash?: string,
): Promise<Validated> {
  const { key, baseUrl, isAgent = false, limits = await limitsOf(context, key) } = caller;
  const { catalogue } = context;
  const { kind, requestId, customer, webhookUrl, metadata, basedOn, project } = request;
  const { tenant } = key;
  const runAt = request.runAt === undefined ? undefined : Date.parse(request.runAt);
  if (runAt && runAt > context.now() + LIMITS.runAtDays * DAY_MS)
    throw Problem.ofField("runAt", `must be within ${LIMITS.runAtDays} days from now`);
  const terms = await termsOf(context, limits, customer);
  const reuses = reusesByRule(request, key, caller.reusesSpeech);
  const named = basedOn ? await loadNamedBases(context, tenant, basedOn) : [];
  const inputs = await loadInputs(context, tenant, request, caller.inputs);
  const plan = await planPurchase(
    context,
    request,
    { catalogue, policy: key, inputs, speechChars: caller.speechChars },
    { tenant, reuses, asksMemory: reuses || isAgent, named, contentHash },
  );
  if (plan.retake?.length && !basedOn && !reuses)
    throw Problem.ofField("retake", "needs project, reuse or basedOn, by which the other turns are kept");
  const providersOf = (calls: PlannedCall[]): string[] => calls.filter(isToBuy).map(({ order }) => order.provider);
  const fallbackProviders = plan.fallback && providersOf(plan.fallback.calls);
  const providers = plan.channel ? [plan.channel] : providersOf(plan.calls);
  checkAllowed(limits, { kind, uses: plan.uses, providers, fallbackProviders });
  // Files that no person has passed stay hidden, whichever key borrows them.
  const borrowsUnreviewed =
    plan.bases.some(({ job }) => job.needsReview && plan.calls.some(({ holder }) => holder?.jobId === job.id)) ||
    [...inputs.values()].some(({ needsReview }) => needsReview);
  if (webhookUrl) await checkWebhookUrl(context, webhookUrl);
  const url = webhookUrl ?? limits.settings.webhookUrl;
  const job = {
    calls: plan.calls,
    channel: plan.channel,
    input: plan.input,
    defaults: plan.defaults,
    recipe: plan.recipe,
    needsApproval: plan.needsApproval,
    format: plan.format,
    alwaysAssemble: plan.alwaysAssemble,
    tenant,
    customer,
    project,
    runAt,
    traceparent: undefined,
    contentHash,
    wordsHash: plan.wordsHash,
    refusesDoubt: isAgent || project !== undefined || undefined,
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
    webhook: url ? { url, baseUrl, isTenants: !webhookUrl || undefined } : undefined,
  };
  return { job, plan, inputs, terms };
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
