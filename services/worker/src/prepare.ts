/** Work on a long job's finished calls while others are still out, so that little is left for its assembly. */
import type { StepOf } from "@onetake/contracts";
import { KINDS } from "@onetake/kinds";
import { type Call, isEmptied, type Job, ownerOf, recipeOf } from "@onetake/ledger";
import type { Postponed } from "@onetake/queue";
import { type AssemblySlots, callsOf, placeFor, removeClipFiles } from "./assemble.ts";
import type { WorkerContext } from "./context.ts";

/** Starting an encoder takes far longer than encoding one line, so a job's calls are taken in this many rounds. */
const ROUNDS = 32;

/** About two minutes of speech. A shorter job is encoded in little more than the time that an encoder takes to start. */
const LEAST_INPUT_BYTES = 2_000;

const AFTER_OTHER_ROUND_MS = 100;

const callsPerRound = ({ callCount }: Job): number => Math.ceil(callCount / ROUNDS);
const roundOf = (job: Job): number => Math.floor((job.tally.done ?? 0) / callsPerRound(job));

const isUnderWay = (job: Job): boolean =>
  job.status === "Pending" && !job.failure && !isEmptied(job) && job.tally.done !== job.callCount;

/** Queues a round if this call, which has just finished, completes one. The ledger does not list it, since losing it only costs time. */
export function askToPrepare({ queues }: WorkerContext, job: Job, { repeats = [] }: Call): void {
  if (job.format !== "mp3" || (job.inputBytes ?? 0) < LEAST_INPUT_BYTES || !KINDS[job.kind].prepare) return;
  if (!isUnderWay(job) || (job.tally.done ?? 0) % callsPerRound(job) > repeats.length) return;
  queues.add([{ type: "prepare", ...ownerOf(job), ticket: roundOf(job) }]).catch(() => undefined);
}

export async function prepare(
  context: WorkerContext,
  slots: AssemblySlots,
  { jobId, ticket }: StepOf<"prepare">,
): Promise<Postponed | void> {
  const job = await context.ledger.jobs.record(jobId);
  if (!job || !isUnderWay(job) || roundOf(job) > ticket) return;
  if (slots.preparing.has(jobId)) return { postponeMs: AFTER_OTHER_ROUND_MS };
  // A tenant's rounds take one slot between them, so that they hold up no job whose calls are all done.
  const round = slots.rounds
    .run(job.tenant, () => slots.allRounds.run("", () => prepareRound(context, jobId)))
    .finally(() => slots.preparing.delete(jobId));
  slots.preparing.set(jobId, round);
  return round;
}

async function prepareRound(context: WorkerContext, jobId: string): Promise<Postponed | void> {
  const { ledger, log } = context;
  const [snapshot, found] = await Promise.all([ledger.jobs.load(jobId, "all"), ledger.jobs.get(jobId)]);
  if (!snapshot || !found?.input) return;
  const kind = KINDS[snapshot.job.kind];
  const recipe = kind.recipe.parse(recipeOf(snapshot.job, found.input));
  const hasMore = await kind
    .prepare?.(recipe, callsOf(snapshot), await placeFor(context, snapshot.job))
    .catch((error: Error) => log.warn({ jobId, reason: error.message }, "encoding is left to the assembly"));

  // The job may have been finished or erased meanwhile, and whoever did that could not yet see these files.
  const job = await ledger.jobs.record(jobId);
  if (!job || job.outputs || isEmptied(job)) await removeClipFiles(context, job ?? snapshot.job);
  else if (hasMore) return { postponeMs: 0 };
}
