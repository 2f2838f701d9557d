import type { Step } from "@onetake/contracts";
import { Commands, perTick } from "@onetake/redis";
import type { Redis } from "ioredis";
import type { HandOff } from "../hand-off.ts";
import { capsFor, refusalOf } from "../money/caps.ts";
import type { OwnedBudget } from "../money/owned-budget.ts";
import { postingsFor, writePostings } from "../money/postings.ts";
import type { JobInput } from "../records.ts";
import { KEYS } from "../redis-keys.ts";
import type { Terms } from "../rules/admission.ts";
import { SCRIPTS } from "../scripts/index.ts";
import { isDeadline } from "../steps.ts";
import { type Change, writeChange, writeOpenWork } from "./writes.ts";

/** Redis does nothing else while it runs a script, so a group is closed once it has this many calls. */
const CALLS_PER_GROUP = 250;

export interface Admission extends Change {
  input: JobInput;
  terms: Terms;
}

/** For each admission, the ID of the job that holds its requestId, which may be its own, or why it is refused. */
type Answers = Map<Admission, string | Error>;

/**
 * Writes new jobs. Those that arrive in one tick on the same terms go in one script, which is several times cheaper a
 * job than one each. The script takes all of them or none, so a group with a replay or a refusal in it is sorted out
 * here and sent again.
 */
export class Intake {
  constructor(
    private readonly redis: Redis,
    private readonly handOff: HandOff,
  ) {}

  /** Gives the ID of the job that holds the admission's requestId. */
  readonly admit = perTick(async (admissions: readonly Admission[]) => {
    const answers: Answers = new Map();
    const admitInOrder = async (groups: Admission[][]): Promise<void> => {
      try {
        for (const group of groups) await this.admitGroup(group, answers);
      } catch (error) {
        // The rest would each wait out the same outage.
        for (const admission of groups.flat()) if (!answers.has(admission)) answers.set(admission, error as Error);
      }
    };
    await Promise.all(byTerms(admissions).map((line) => admitInOrder(groupsOf(line))));
    return admissions.map((admission) => answers.get(admission) as string | Error);
  });

  private async admitGroup(group: Admission[], answers: Answers): Promise<void> {
    const [first] = group;
    if (!first) return;
    const { tenant } = first.after.job;
    const jobs = group.map(({ after }) => after.job);
    const postings = postingsFor([], jobs);
    const caps = capsFor(jobs, { ...first.terms, budgets: budgetsOf(group) }, postings);
    const commands = new Commands();
    const requests = KEYS.requests(tenant);
    for (const { requestId, id } of jobs) commands.join("HSET", requests, requestId, id);
    for (const admission of group) writeChange(commands, admission);
    writePostings(commands, tenant, postings);
    writeOpenWork(commands, tenant, [], jobs);
    const requestIds = JSON.stringify(jobs.map(({ requestId }) => requestId));
    const args = [requestIds, JSON.stringify(caps), commands.toJson(), KEYS.tombstones(tenant)];
    const replying = SCRIPTS.admit(this.redis, requests, args);
    // The scheduler's first write then shares the admission's sync.
    const isWritten = replying.then(
      (reply) => reply === "admitted",
      () => false,
    );
    this.handOff.add(stepsFor(group), { key: KEYS.job(first.after.job.id), isWritten });
    const reply = await replying;

    if (typeof reply === "number") {
      if (group.length === 1) answers.set(first, refusalOf(caps, reply));
      else await Promise.all(group.map((admission) => this.admitGroup([admission], answers)));
    } else if (reply === "admitted") {
      for (const admission of group) answers.set(admission, admission.after.job.id);
    } else {
      const holders = reply;
      group.forEach((admission, at) => holders[at] && answers.set(admission, holders[at]));
      await this.admitGroup(
        group.filter((_, at) => !holders[at]),
        answers,
      );
    }
  }
}

const stepsFor = (admissions: Admission[]): Step[] =>
  admissions.flatMap(({ steps }) => steps.added.filter((step) => !isDeadline(step)));

/** The jobs of a group may be of different customers, so that many customers are admitted as quickly as one. */
function budgetsOf(group: Admission[]): OwnedBudget[] {
  const budgets = group.flatMap(({ terms }) => terms.budgets);
  return [...new Map(budgets.map((each) => [`${each.keyId} ${each.customer ?? ""}`, each])).values()];
}

const sharedPartOf = (terms: Terms): Terms => ({
  ...terms,
  budgets: terms.budgets.filter(({ customer }) => !customer),
});

/** The terms name the key, and so the tenant. */
function byTerms(admissions: readonly Admission[]): Admission[][] {
  const names = new Map(
    [...new Set(admissions.map(({ terms }) => terms))].map((terms) => [terms, JSON.stringify(sharedPartOf(terms))]),
  );
  const lines = new Map<string | undefined, Admission[]>();
  for (const admission of admissions) {
    const name = names.get(admission.terms);
    if (!lines.get(name)?.push(admission)) lines.set(name, [admission]);
  }
  return [...lines.values()];
}

/** A requestId that comes twice starts a new group, where it is found to be taken. */
function groupsOf(line: Admission[]): Admission[][] {
  const groups: Map<string, Admission>[] = [];
  let calls = 0;
  for (const admission of line) {
    const { requestId, callCount } = admission.after.job;
    let group = groups.at(-1);
    if (!group || calls >= CALLS_PER_GROUP || group.has(requestId)) {
      groups.push((group = new Map<string, Admission>()));
      calls = 0;
    }
    group.set(requestId, admission);
    calls += callCount;
  }
  return groups.map((group) => [...group.values()]);
}
