import { type Clock, type Lane, type Scheduler, type Step, stepId, type StepOf } from "@onetake/contracts";
import { type Job, Queue } from "bullmq";
import type { Redis } from "ioredis";
import { FairPriorities, type Place } from "./fairness/fair-priorities.ts";
import { Lanes } from "./lanes/lanes.ts";
import { LateCalls } from "./lanes/late-calls.ts";
import { RecentFailures } from "./lanes/recent-failures.ts";
import { laneQueue, queueFor } from "./names.ts";

/** A job's first receipt is made within this time of its admission. */
const FRESH_MS = 200;

/** BullMQ refuses a higher one. Calls past it share it, and go in the order they came. */
const LAST_PRIORITY = 2_097_151;

/** Every tenant's oldest call is among the first in line, as long as fewer tenants than this are waiting. */
const FIRST_IN_LINE = 100;

/** Other commands wait behind a pipeline, so none is long. */
const STEPS_AT_ONCE = 250;

/** The giving end of BullMQ, and what holds each lane's calls back. */
export class Queues implements Scheduler {
  readonly priorities: FairPriorities;
  readonly lanes: Lanes;
  readonly lateCalls: LateCalls;
  readonly recentFailures: RecentFailures;
  /** The first step of each job that has just been admitted, whose place is known without asking again. */
  private readonly fresh = new Map<string, { step: Step; giving: ReturnType<FairPriorities["give"]> }>();
  private readonly queues = new Map<string, Queue<Step>>();

  constructor(
    private readonly redis: Redis,
    private readonly now: Clock,
  ) {
    this.priorities = new FairPriorities(redis);
    this.lanes = new Lanes(redis, now);
    this.lateCalls = new LateCalls(redis, now);
    this.recentFailures = new RecentFailures(redis, now);
  }

  get(name: string): Queue<Step> {
    let queue = this.queues.get(name);
    if (!queue) {
      queue = new Queue<Step>(name, {
        connection: this.redis,
        // Otherwise a queue first used during an outage waits for ever.
        skipWaitingForReady: true,
        skipVersionCheck: true,
        // The ledger keeps the history. Without `removeOn…`, BullMQ would keep a second, larger one.
        defaultJobOptions: { removeOnComplete: true, removeOnFail: 100 },
        streams: { events: { maxLen: 100 } },
      });
      // The connection's owner reports its errors.
      queue.on("error", () => undefined);
      this.queues.set(name, queue);
    }
    return queue;
  }

  async add(steps: Step[], ifExists?: string): Promise<boolean> {
    const giving = this.priorities.give(steps, ifExists);
    if (ifExists) this.noteFresh(steps, giving);
    // Its step then shares the admission's write. If the job is not admitted after all, a worker finds nothing to do.
    const foreseen = ifExists && this.priorities.foresee(steps);
    if (foreseen) return (await Promise.all([giving, this.addAtOnce(steps, foreseen)]))[0] !== undefined;
    const priorities = await giving;
    if (!priorities) return false;
    for (let at = 0; at < steps.length; at += STEPS_AT_ONCE)
      await this.addAtOnce(steps.slice(at, at + STEPS_AT_ONCE), priorities);
    return true;
  }

  withdraw(steps: Step[]): Promise<void> {
    return this.priorities.withdraw(steps);
  }

  /** About how many calls are ahead of this one in its lane's queue. Undefined if it is not there. */
  async countAhead(call: StepOf<"send">): Promise<number | undefined> {
    const fresh = this.fresh.get(call.jobId);
    if (fresh && this.fresh.delete(call.jobId)) return (await fresh.giving)?.get(fresh.step)?.ahead;
    const queue = this.get(laneQueue(call.lane));
    const id = await queue.getDeduplicationJobId(stepId(call));
    const queued = id && (await queue.getJob(id));
    return queued ? this.priorities.countBefore(call.lane, queued.opts.priority ?? 0) : undefined;
  }

  /** Adds those of the steps that BullMQ lacks, and gives them. */
  async restore(steps: Step[]): Promise<Step[]> {
    const known = await Promise.all(steps.map((step) => this.get(queueFor(step)).getDeduplicationJobId(stepId(step))));
    const missing = steps.filter((_, at) => !known[at]);
    await this.add(missing);
    return missing;
  }

  /**
   * When a lane's priorities begin again, its waiting calls are left with numbers that would keep them last for ever.
   * Takes some of those out, and gives their steps, which are to be queued anew.
   */
  async removeFromLastRound(lane: Lane): Promise<Step[]> {
    const queue = this.get(laneQueue(lane));
    const findOld = async (count: number): Promise<Job<Step>[]> => {
      const hindmost = await queue.getPrioritized(-count, -1);
      const last = hindmost.length > 0 ? await this.priorities.last(lane) : Infinity;
      return hindmost.filter(({ priority }) => priority > last);
    };
    const old = (await findOld(1)).length > 0 ? await findOld(STEPS_AT_ONCE) : [];
    await Promise.all(old.map(({ id = "" }) => queue.remove(id)));
    return old.map(({ data }) => data);
  }

  /** How many workers are connected to a queue. Undefined where Redis does not list its clients. */
  async countWorkers(name: string): Promise<number | undefined> {
    const workers = await this.get(name)
      .getWorkers()
      .catch(() => undefined);
    // For a Redis without CLIENT LIST, BullMQ gives one made-up entry, which has no address.
    return workers?.every((worker) => "addr" in worker) ? workers.length : undefined;
  }

  backlog(name: string): Promise<number> {
    return this.get(name).getJobCountByTypes("waiting", "prioritized", "delayed", "active");
  }

  /** Since when the oldest step that is running, or could be, has been due. */
  async oldestDueAt(name: string): Promise<number | undefined> {
    const queued = await this.get(name).getJobs(["active", "waiting", "prioritized"], 0, FIRST_IN_LINE - 1, true);
    const dueAt = queued.map(({ timestamp, data }) => Math.max(timestamp, data.notBefore ?? 0));
    return dueAt.length > 0 ? Math.min(...dueAt) : undefined;
  }

  async close(): Promise<void> {
    this.priorities.close();
    await Promise.all([...this.queues.values()].map((queue) => queue.close()));
  }

  private noteFresh(steps: Step[], giving: ReturnType<FairPriorities["give"]>): void {
    for (const step of steps) if (!this.fresh.has(step.jobId)) this.fresh.set(step.jobId, { step, giving });
    setTimeout(() => steps.forEach(({ jobId }) => this.fresh.delete(jobId)), FRESH_MS).unref();
  }

  private async addAtOnce(steps: Step[], priorities: Map<Step, Place>): Promise<void> {
    const now = this.now();
    const additions = [...new Set(steps.map(queueFor))].map(async (name) => {
      const own = steps.filter((step) => queueFor(step) === name);
      const jobs = own.map((step) => ({
        name: step.type,
        data: step,
        opts: {
          // Not `jobId`: BullMQ silently ignores an ID that it still keeps as failed.
          deduplication: { id: stepId(step) },
          delay: Math.max(0, Math.ceil((step.notBefore ?? 0) - now)),
          // BullMQ serves a step with no priority first.
          priority: Math.min(priorities.get(step)?.priority ?? 0, LAST_PRIORITY) || undefined,
        },
      }));
      const queue = this.get(name);
      // `addBulk` builds an ioredis pipeline, which takes as long as adding several steps.
      await (jobs.length > 4
        ? queue.addBulk(jobs)
        : Promise.all(jobs.map(({ name, data, opts }) => queue.add(name, data, opts))));
    });
    await Promise.all(additions);
  }
}
