import { Problem } from "@onetake/contracts";
import { askerOf, asReopened, type Call, isEmptied, type Job, looksInMemory, type Windfalls } from "@onetake/ledger";
import { FILES_AT_ONCE } from "@onetake/storage";
import pMap from "p-map";
import type { ApiContext } from "../context/index.ts";

const isToBuyAgain = ({ state, paidAt }: Call): boolean =>
  !paidAt && (state === "failed" || state === "dropped" || state === "uncertain");

/** Before a retry or a resend, finds what other jobs have bought meanwhile. That needs no budget, approval or provider. */
export async function recallUnfinished(
  context: ApiContext,
  job: Job,
  { isDryRun }: { isDryRun?: boolean },
): Promise<{ windfalls: Windfalls; isAllThere: boolean }> {
  const { jobs, memory, reuser } = context.ledger;
  const isStopped = (job.status === "Failed" || job.status === "Uncertain") && !isEmptied(job);
  const calls = isStopped ? await jobs.calls(job.id) : [];
  const unfinished = calls.filter(isToBuyAgain).map((call) => asReopened(job, { ...call, inDoubt: undefined }));
  const wanted = unfinished.filter(looksInMemory);
  // The memory cannot give it the later job's result, as it can for speech, so it would pay for a second one.
  const replacement = wanted.length < unfinished.length && job.status === "Failed" && (await jobs.replacementOf(job));
  if (replacement)
    throw new Problem("wrong_state", `The same request was sent again, as ${replacement}. Take that job, or retry it.`);

  const recalled = await memory.recall(askerOf(job, context), wanted);
  const windfallOf = async (call: Call, at: number): Promise<Windfalls> => {
    const offered = recalled[at]?.reading;
    const reading = offered && (isDryRun ? offered : await reuser.copy(context, job, call.index, offered));
    return offered && reading ? [{ call, reading, holder: offered.holder }] : [];
  };
  const windfalls = (await pMap(wanted, windfallOf, { concurrency: FILES_AT_ONCE })).flat();
  return { windfalls, isAllThere: windfalls.length > 0 && windfalls.length === unfinished.length };
}
