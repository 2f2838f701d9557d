/** Gathers what the tenant has of a request, and plans it against that. */
import {
  isToBuy,
  type JobRequest,
  type PlannedCall,
  type PricedOrder,
  reuseKeyOf,
  type Uses,
} from "@onetake/contracts";
import { askerOf, type NewJob, type Recalled } from "@onetake/ledger";
import type { ApiContext } from "../context/index.ts";
import { type Base, liveCalls, loadBase } from "./bases.ts";
import { wordsHashOf } from "./fingerprint.ts";
import { type JobPlan, planFallback, planJob, type Setting } from "./plan.ts";
import { type Choice, chooseCalls, type ChosenCall, forLater, type Sources } from "./reuse.ts";

/** For this long, a request that is repeated outside a project gets what its fallback made, and does not try its own voice. */
const STAYS_IN_FALLBACK_MS = 60 * 60_000;

export interface Wish {
  tenant: string;
  reuses: boolean;
  /** The memory is asked even if nothing is to be taken from it. */
  asksMemory: boolean;
  named: Base[];
  contentHash?: string;
}

export interface PurchasePlan extends Omit<JobPlan, "calls"> {
  calls: ChosenCall[];
  fallback?: NewJob["fallback"];
  fellBackTo?: Uses;
  wordsHash?: string;
  /** The jobs that it builds on. */
  bases: Base[];
  /** What the memory has of each call, by its reuse key. */
  recalled: ReadonlyMap<string, Recalled>;
}

interface Plans {
  own: JobPlan;
  other?: JobPlan;
}

export async function planPurchase(
  context: ApiContext,
  request: JobRequest,
  setting: Setting,
  wish: Wish,
): Promise<PurchasePlan> {
  const { tenant, reuses, named } = wish;
  let dependsOnEarlier = false;
  const planAgainst = (bases: Base[]): Plans => {
    const earlier = (): PricedOrder[][] => ((dependsOnEarlier = true), bases.map(liveCalls));
    const against = { ...setting, earlier };
    return { own: planJob(request, against), other: planFallback(request, against) };
  };
  const recall = async ({ own, other }: Plans): Promise<Map<string, Recalled>> => {
    if (!wish.asksMemory) return new Map();
    const distinct = new Map(
      [...own.calls, ...(other?.calls ?? [])].map(({ order }) => [reuseKeyOf(order), { order }]),
    );
    const asker = askerOf(
      { tenant, project: request.project, needsReview: setting.policy.review ?? undefined },
      context,
    );
    const answers = await context.ledger.memory.recall(asker, [...distinct.values()]);
    return new Map([...distinct.keys()].map((key, at) => [key, answers[at] ?? {}]));
  };

  let plans = planAgainst(named);
  let recalled = await recall(plans);
  const wordsHash = dependsOnEarlier ? wordsHashOf(request) : undefined;
  const { jobs, projects } = context.ledger;
  let predecessor: Base | undefined;
  if (reuses && request.project !== undefined) {
    // An edit at the start of a long text moves every cut after it, so none of its pieces may lead to the earlier job.
    const id =
      likeliestIn(recalled, inProject) ?? (dependsOnEarlier && (await projects.newestJobId(tenant, request.project)));
    predecessor = await loadBase(context, id || undefined);
  }
  const bases = predecessor ? [...named, predecessor] : named;
  // A text that has been edited is not cut as it would be afresh, so under another name it must find those cuts too.
  const alikeId =
    reuses && wordsHash && ((await jobs.newestWithContent(tenant, wordsHash)) ?? likeliestIn(recalled, inTenant));
  const alike = await loadBase(context, alikeId || undefined);
  if (dependsOnEarlier && (predecessor ?? alike)) {
    plans = planAgainst(alike ? [...bases, alike] : bases);
    recalled = await recall(plans);
  }
  const plan = await choosePlan(context, plans, { reuses, named, predecessor, recalled }, wish);
  return { ...plan, bases, recalled, wordsHash };
}

type Vote = (recalled: Recalled) => [jobId: string, score: number] | undefined;

/** A job of the project that has the call, or else its words. */
const inProject: Vote = ({ projectJob }) => projectJob && [projectJob.id, projectJob.isEqual ? 2 : 1];
const inTenant: Vote = ({ reading }) => reading && [reading.holder.jobId, 1];

/** The job that has the most of these calls. */
function likeliestIn(recalled: ReadonlyMap<string, Recalled>, vote: Vote): string | undefined {
  const scores = new Map<string, number>();
  for (const each of recalled.values()) {
    const [id, score = 0] = vote(each) ?? [];
    if (id) scores.set(id, (scores.get(id) ?? 0) + score);
  }
  return [...scores].sort(([idA, a], [idB, b]) => b - a || (idA < idB ? 1 : -1))[0]?.[0];
}

const countHad = ({ calls }: Choice): number => calls.filter(({ files, awaits }) => files ?? awaits).length;

async function choosePlan(
  context: ApiContext,
  { own, other }: Plans,
  sources: Sources,
  wish: Wish,
): Promise<Omit<PurchasePlan, "bases" | "recalled">> {
  const checked = (plan: JobPlan, calls: PlannedCall[]): JobPlan => (plan.check?.(calls), { ...plan, calls });
  const choice = chooseCalls(own, sources);
  const moved = other && chooseCalls(other, sources);
  if (!other || !moved) return checked(own, choice.calls);

  // Coming back from a fallback would buy all of it again, so an edit or a repeat of a job that has moved stays there.
  const hasMoved = [...sources.named, sources.predecessor].some((base) => base?.job.fellBackTo);
  if (countHad(moved) > countHad(choice) && (hasMoved || (await hasJustMoved(context, wish, moved))))
    return {
      ...checked(other, moved.calls),
      input: own.input,
      defaults: own.defaults,
      uses: own.uses,
      fellBackTo: other.uses,
    };
  // For the same reason, an edit does not move. A line that the tenant merely happens to have is no such reason.
  const mayMove = choice.inherited === 0 && choice.calls.some(isToBuy);
  const { uses, recipe, alwaysAssemble } = other;
  const fallback = mayMove ? { calls: forLater(moved.calls), uses, recipe, alwaysAssemble } : undefined;
  return { ...checked(own, choice.calls), fallback };
}

async function hasJustMoved(
  { ledger, now }: ApiContext,
  { tenant, contentHash }: Wish,
  { calls }: Choice,
): Promise<boolean> {
  if (!contentHash || calls.some(({ readAt = Infinity }) => readAt < now() - STAYS_IN_FALLBACK_MS)) return false;
  const id = await ledger.jobs.newestWithContent(tenant, contentHash);
  return Boolean(id && (await ledger.jobs.record(id))?.fellBackTo);
}
