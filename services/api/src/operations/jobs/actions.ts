/** What a caller or the admin may do to a job that exists. */
import { type BulkAction, type JobStage, type KeyInfo, Problem, type RecoverRequest } from "@onetake/contracts";
import { KINDS } from "@onetake/kinds";
import {
  abandon,
  ADMIN,
  approve,
  askForCheck,
  cancel,
  erase,
  expectRevision,
  filePrefix,
  type JobWithInput,
  redeliver,
  reject,
  resend,
  retry,
  type Rule,
  type Terms,
  type Windfalls,
  writeOff,
} from "@onetake/ledger";
import { leaveMarker, removeAll } from "@onetake/storage";
import { checkAllowed, CONSOLE, limitsOf, type Payer, termsOf } from "../../admission/policy.ts";
import { recallUnfinished } from "../../admission/windfalls.ts";
import type { ApiContext } from "../../context/index.ts";
import { beginEdit, eraseDraft } from "../drafts/job-effects.ts";

/** A check is done by a worker. If none has answered by then, the job is given as it stands. */
const CHECK_WAIT_MS = 20_000;

export type Principal = KeyInfo | "admin";

export interface Decision {
  action: BulkAction;
  by: Payer | "admin";
  /** False if a doubtful attempt is known not to have been billed. */
  charged?: boolean;
  /** True if the tenant is not to pay for a doubtful attempt. */
  writeOff?: boolean;
  /** The stage at which the job was seen when this was decided. */
  stage?: JobStage;
  revision?: number;
  /** The rule is only to be rehearsed, so no file is copied for it. */
  isDryRun?: boolean;
}

/** Another tenant's job looks just like one that does not exist. */
export async function findJob({ ledger }: ApiContext, who: Payer | "admin", id: string): Promise<JobWithInput> {
  const found = await ledger.jobs.get(id);
  if (found && (who === "admin" || who.tenant === found.job.tenant)) return found;
  const remedy = "Check it, or look the job up by its requestId, which also finds one that has expired.";
  throw new Problem("not_found", `There is no job with that ID. ${remedy}`);
}

/** A retry or resend is paid for by the key that asks, so that no key can spend under another's limits. */
async function readmit(
  context: ApiContext,
  { job, input }: JobWithInput,
  { by, isDryRun }: Decision,
): Promise<{ terms: Terms; windfalls: Windfalls }> {
  const payer = by === "admin" ? ((await context.access.keys.get(job.account.keyId)) ?? CONSOLE) : by;
  const limits = await limitsOf(context, payer);
  const { windfalls, isAllThere } = await recallUnfinished(context, job, { isDryRun });
  const providers = isAllThere ? [] : job.providers.map((name) => context.catalogue.presentName(name));
  if (input) checkAllowed(limits, { kind: job.kind, uses: job.fellBackTo ?? KINDS[job.kind].uses(input), providers });
  const terms = await termsOf(context, limits, job.customer);
  return { terms: by === "admin" ? { ...terms, approveAbove: undefined } : terms, windfalls };
}

export async function ruleFor(context: ApiContext, found: JobWithInput, decision: Decision): Promise<Rule> {
  const rule = await actionRule(context, found, decision);
  return (edit) => {
    expectRevision(edit, decision.revision);
    rule(edit);
  };
}

/** A review must be asked for by name. Otherwise an approval that is sent twice would release unseen files. */
async function refuseUnnamedReview({ ledger }: ApiContext, { job }: JobWithInput): Promise<void> {
  if (job.stage !== "awaiting_review" || !(await ledger.jobs.events(job.id)).some(({ type }) => type === "approved"))
    return;
  const detail =
    'This job has been approved, and now awaits review. To release its files, send {"stage": "awaiting_review"}.';
  throw new Problem("wrong_state", detail);
}

async function actionRule(context: ApiContext, found: JobWithInput, decision: Decision): Promise<Rule> {
  const { action, charged = true, stage } = decision;
  const by = decision.by === "admin" ? ADMIN : decision.by.id;
  if (!charged && by !== ADMIN)
    throw new Problem("forbidden", "Only the admin may say that an attempt was not charged.");
  const lostAttempt = { charged, writeOff: decision.writeOff ?? false };
  if (lostAttempt.writeOff && by !== ADMIN) throw new Problem("forbidden", "Only the admin may write an attempt off.");
  switch (action) {
    case "approve":
      if (!stage) await refuseUnnamedReview(context, found);
      if (stage !== "awaiting_review") await beginEdit(context, found, decision.isDryRun);
      return (edit) => approve(edit, stage ?? found.job.stage);
    case "reject":
      return (edit) => reject(edit, stage ?? found.job.stage);
    case "cancel":
      return (edit) => cancel(edit, by);
    case "check":
      return askForCheck;
    case "abandon":
      return (edit) => abandon(edit, by, lostAttempt);
    case "write_off":
      return writeOff;
    case "redeliver":
      return redeliver;
    case "delete": {
      const conditions = await context.drafts.conditionsToEmpty(found.job, "post");
      const snapshot = !decision.isDryRun && (await context.ledger.jobs.load(found.job.id, "all"));
      if (snapshot) await context.ledger.reuser.bequeath(context, snapshot);
      return (edit) => erase(Object.assign(edit, { conditions }), by);
    }
    case "retry": {
      const { terms, windfalls } = await readmit(context, found, decision);
      return (edit) => retry(edit, by, terms, windfalls);
    }
    case "resend": {
      const { terms, windfalls } = await readmit(context, found, decision);
      const deduplicates = (name: string): boolean => {
        const adapter = context.catalogue.providerNamed(name)?.adapter;
        return adapter?.deduplicates === true && !adapter.forgetsRequests;
      };
      return (edit) => resend(edit, by, terms, lostAttempt, deduplicates, windfalls);
    }
  }
}

export async function decide(context: ApiContext, found: JobWithInput, decision: Decision): Promise<JobWithInput> {
  const { job } = await context.ledger.jobs.change(found.job.id, "all", await ruleFor(context, found, decision));
  if (!job.deletedAt) return { job, input: found.input };
  // Safe to repeat, so a delete that was cut short between the ledger and storage is finished by the next.
  await removeAll(context.storage, filePrefix(job));
  await leaveMarker(context.storage, "job", job.id);
  for (const draft of await context.drafts.using(job.id)) await eraseDraft(context, draft);
  return { job, input: null };
}

export async function recoverJob(
  context: ApiContext,
  by: Decision["by"],
  found: JobWithInput,
  request: RecoverRequest,
): Promise<JobWithInput> {
  const { confirmExecution, ...decision } = request;
  if (decision.action === "resend" && confirmExecution !== found.job.requestId) {
    throw Problem.ofField("confirmExecution", "must equal the job's requestId, since a resend may pay a second time");
  }
  return onceChecked(context, await decide(context, found, { ...decision, by }));
}

export const onceChecked = ({ watcher }: ApiContext, found: JobWithInput): Promise<JobWithInput> =>
  watcher.wait(found, { isReady: (job) => !job.checks, ms: CHECK_WAIT_MS });
