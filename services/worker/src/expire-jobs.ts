/** Removes what the catalogue's `retention` no longer keeps: a job's pieces, then its files, and then the job. */
import { DAY_MS, type Instant, Problem } from "@onetake/contracts";
import { clipFilesIn } from "@onetake/kinds";
import {
  createdAtOf,
  endedAt,
  expireFiles,
  expirePieces,
  filePrefix,
  hasEndedBy,
  isEmptied,
  piecesOf,
  type Snapshot,
} from "@onetake/ledger";
import { FILES_AT_ONCE, removeAll } from "@onetake/storage";
import pMap from "p-map";
import type { WorkerContext } from "./context.ts";

const JOBS_PER_ROUND = 200;
const JOBS_AT_ONCE = 16;

/** How long a job is left alone that is still in use, and one that met a fault. */
const LOOK_AGAIN_MS = DAY_MS;
const AFTER_FAULT_MS = 10 * 60_000;

type Context = Pick<WorkerContext, "ledger" | "storage" | "drafts" | "catalogue" | "now" | "log">;

/**
 * Each marks the job before it removes a file, so that no receipt names a file that is gone, and each is safe to repeat.
 * It gives false if the job must be looked at again.
 */
const STAGES = {
  async piecesDays({ ledger, storage }: Context, snapshot: Snapshot, cutoff: Instant): Promise<boolean> {
    const pieces = piecesOf(snapshot);
    if (pieces.length === 0 || snapshot.job.expiredAt) return true;
    const { job } = await ledger.jobs.change(snapshot, "all", (edit) => expirePieces(edit, cutoff));
    if (!job.piecesExpiredAt) return false;
    const stored = new Set(await storage.list(filePrefix(job)));
    await pMap(
      [...pieces.filter((name) => stored.has(name)), ...clipFilesIn([...stored])],
      (name) => storage.remove(name),
      { concurrency: FILES_AT_ONCE },
    );
    return true;
  },

  filesDays: async (context: Context, snapshot: Snapshot, cutoff: Instant): Promise<boolean> =>
    (await removeFiles(context, snapshot, cutoff)) !== undefined,

  async jobsDays(context: Context, snapshot: Snapshot, cutoff: Instant): Promise<boolean> {
    const emptied = await removeFiles(context, snapshot, cutoff);
    return emptied !== undefined && hasEndedBy(emptied, cutoff) && context.ledger.retention.bury(emptied);
  },
};
type Stage = keyof typeof STAGES;

/** Gives the job without its files, or undefined if they must stay for now. */
async function removeFiles(context: Context, snapshot: Snapshot, cutoff: Instant): Promise<Snapshot | undefined> {
  const after = isEmptied(snapshot.job) ? snapshot : await expireUnlessUsed(context, snapshot, cutoff);
  if (!isEmptied(after.job)) return undefined;
  await removeAll(context.storage, filePrefix(after.job));
  return after;
}

async function expireUnlessUsed({ ledger, drafts }: Context, snapshot: Snapshot, cutoff: Instant): Promise<Snapshot> {
  try {
    const conditions = await drafts.conditionsToEmpty(snapshot.job, "draft");
    return await ledger.jobs.change(snapshot, "all", (edit) =>
      expireFiles(Object.assign(edit, { conditions }), cutoff),
    );
  } catch (error) {
    if (error instanceof Problem) return snapshot;
    throw error;
  }
}

/** The stages that are set, with how long each waits. The last to come is first, since it does the others' work too. */
const stagesOf = ({ catalogue: { retention } }: Context): { stage: Stage; ms: number }[] =>
  (["jobsDays", "filesDays", "piecesDays"] as const).flatMap((stage) => {
    const days = retention[stage];
    return days === undefined ? [] : { stage, ms: days * DAY_MS };
  });

/** Takes a job as far as its age and its state allow, and gives when to look at it again, if a stage has had to wait. */
async function expireJob(context: Context, id: string): Promise<Instant | undefined> {
  const snapshot = await context.ledger.jobs.load(id, "all");
  if (!snapshot) return undefined;
  const now = context.now();
  const ended = endedAt(snapshot);
  let againAt: Instant | undefined;
  for (const { stage, ms } of stagesOf(context)) {
    // The stage's own walk has yet to reach this job.
    if (createdAtOf(id) >= now - ms) continue;
    const dueAt = (ended ?? now) + ms;
    if (dueAt <= now && (await STAGES[stage](context, snapshot, now - ms))) break;
    againAt = Math.min(againAt ?? Infinity, dueAt > now ? dueAt : Infinity, now + Math.min(ms, LOOK_AGAIN_MS));
  }
  return againAt;
}

/** Does one round, and gives whether there may be more to do at once. */
export async function expireJobsOnce(context: Context): Promise<boolean> {
  const { retention } = context.ledger;
  const stages = stagesOf(context);
  await retention.reset(Object.keys(STAGES).filter((name) => !stages.some(({ stage }) => stage === name)));
  if (stages.length === 0) return false;
  const visit = async (id: string, isListed = false): Promise<void> => {
    // One file that cannot be removed must not keep all later jobs from expiring.
    const againAt = await expireJob(context, id).catch((error: unknown) => {
      context.log.warn({ jobId: id, reason: String(error) }, "a job could not expire");
      return context.now() + AFTER_FAULT_MS;
    });
    if (againAt !== undefined) await retention.lookAgain(id, againAt);
    else if (isListed) await retention.forget(id);
  };

  const overdue = await retention.leaseOverdue(JOBS_PER_ROUND);
  await pMap(overdue, (id) => visit(id, true), { concurrency: JOBS_AT_ONCE });
  let hasMore = overdue.length === JOBS_PER_ROUND;
  for (const { stage, ms } of stages) {
    const ids = await retention.nextFor(stage, context.now() - ms, JOBS_PER_ROUND);
    await pMap(ids, (id) => visit(id), { concurrency: JOBS_AT_ONCE });
    const last = ids.at(-1);
    if (last) await retention.pass(stage, last);
    hasMore ||= ids.length === JOBS_PER_ROUND;
  }
  return hasMore;
}
