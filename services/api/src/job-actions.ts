/** What a caller or the admin may do to a job that exists. */
import { type KeyInfo, Problem, type RecoverRequest } from "@onetake/contracts";
import {
  abandon,
  type Actor,
  ADMIN,
  askForCheck,
  cancel,
  erase,
  type JobWithInput,
  redeliver,
  resend,
  retry,
  type Rule,
} from "@onetake/ledger";
import type { ApiContext } from "./context.ts";
import { removeFiles } from "./job-files.ts";

/** A check is done by a worker. If none has answered by then, the job is given as it stands. */
const CHECK_WAIT_MS = 20_000;

export type Principal = KeyInfo | "admin";

const actorOf = (principal: Principal): Actor => (principal === "admin" ? ADMIN : principal.id);

/** Another tenant's job looks just like one that does not exist. */
export async function findJob({ ledger }: ApiContext, principal: Principal, id: string): Promise<JobWithInput> {
  const found = await ledger.jobs.get(id);
  if (found && (principal === "admin" || principal.tenant === found.job.tenant)) return found;
  throw new Problem("not_found", "There is no job with that ID. Check it, or look the job up by its requestId.");
}

async function decide({ ledger }: ApiContext, found: JobWithInput, rule: Rule): Promise<JobWithInput> {
  const { job } = await ledger.jobs.change(found.job.id, "all", rule);
  return { job, input: job.deletedAt ? null : found.input };
}

export type JobAction = (context: ApiContext, principal: Principal, found: JobWithInput) => Promise<JobWithInput>;

export const cancelJob: JobAction = (context, principal, found) =>
  decide(context, found, (draft) => cancel(draft, actorOf(principal)));

export const retryJob: JobAction = (context, principal, found) =>
  decide(context, found, (draft) => retry(draft, actorOf(principal)));

export const redeliverJob: JobAction = (context, _principal, found) => decide(context, found, redeliver);

/** Safe to repeat, so a delete that was cut short between the ledger and storage is finished by the next. */
export const deleteJob: JobAction = async (context, principal, found) => {
  const erased = await decide(context, found, (draft) => erase(draft, actorOf(principal)));
  await removeFiles(context.storage, erased.job);
  return erased;
};

export async function recoverJob(
  context: ApiContext,
  principal: Principal,
  found: JobWithInput,
  request: RecoverRequest,
): Promise<JobWithInput> {
  const by = actorOf(principal);
  switch (request.action) {
    case "check":
      return context.watcher.wait(await decide(context, found, askForCheck), {
        isReady: (job) => !job.checks,
        ms: CHECK_WAIT_MS,
      });
    case "abandon":
      return decide(context, found, (draft) => abandon(draft, by));
    case "resend": {
      if (request.confirmExecution !== found.job.requestId) {
        throw Problem.ofField(
          "confirmExecution",
          "must equal the job's requestId, since a resend may pay a second time",
        );
      }
      const deduplicates = (name: string): boolean =>
        context.catalogue.providers.get(name)?.adapter.deduplicates ?? false;
      return decide(context, found, (draft) => resend(draft, by, deduplicates));
    }
  }
}
