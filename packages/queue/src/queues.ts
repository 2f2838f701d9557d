import type { Lane } from "@onetake/contracts";
import { DueTasks, type Durability, readDurability, type Task, taskId, Turns } from "@onetake/ledger";
import { type Job, Queue } from "bullmq";
import type { Redis } from "ioredis";
import type { Logger } from "pino";
import { laneQueue, queueFor } from "./names.ts";
import { TakenTurns } from "./taken-turns.ts";

/** BullMQ refuses a higher one. Calls past it share it, and go in the order they came. */
const LAST_PRIORITY = 2_097_151;

/** Every tenant's oldest call is among the first in line, as long as fewer tenants than this are waiting. */
const FIRST_IN_LINE = 100;

/** Other commands wait behind a pipeline, so none is long. */
const TASKS_AT_ONCE = 250;

/** Tasks are struck off the ledger's list together, well before the sweeper would look for them. */
const STRIKE_AFTER_MS = 100;

/** The giving end of BullMQ. */
export class Queues {
  readonly takenTurns: TakenTurns;
  private readonly turns: Turns;
  private readonly dueTasks: DueTasks;
  private readonly given: string[] = [];
  private strikeTimer?: NodeJS.Timeout;
  private readonly queues = new Map<string, Queue<Task>>();
  private readonly inFlight = new Set<Promise<void>>();

  constructor(
    private readonly redis: Redis,
    private readonly log: Logger,
    /** The ledger's clock. */
    private readonly now: () => number = Date.now,
  ) {
    this.turns = new Turns(redis);
    this.dueTasks = new DueTasks(redis, now);
    this.takenTurns = new TakenTurns(this.turns);
  }

  get(name: string): Queue<Task> {
    let queue = this.queues.get(name);
    if (!queue) {
      queue = new Queue<Task>(name, {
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

  /** Nobody waits for this: the tasks are in the ledger already, where the sweeper finds any that get lost here. */
  readonly handOff = (tasks: Task[]): void => {
    if (tasks.length === 0) return;
    const adding = this.add(tasks)
      .catch((error: unknown) => this.log.warn({ reason: String(error) }, "hand-off left to the sweeper"))
      .finally(() => this.inFlight.delete(adding));
    this.inFlight.add(adding);
  };

  async handedOff(): Promise<void> {
    await Promise.all(this.inFlight);
  }

  /** Adds those of the tasks that BullMQ lacks, and gives them. */
  async restore(tasks: Task[]): Promise<Task[]> {
    const held = await Promise.all(tasks.map((task) => this.get(queueFor(task)).getDeduplicationJobId(taskId(task))));
    const missing = tasks.filter((_, at) => !held[at]);
    await this.add(missing);
    return missing;
  }

  /**
   * When a lane's turns begin again, its waiting calls are left with numbers that would keep them last for ever.
   * Takes some of those out, for the sweeper to queue anew, and gives how many.
   */
  async removeOldTurns(lane: Lane): Promise<number> {
    const queue = this.get(laneQueue(lane));
    const findOld = async (count: number): Promise<Job<Task>[]> => {
      const hindmost = await queue.getPrioritized(-count, -1);
      const last = hindmost.length > 0 ? await this.turns.last(lane) : Infinity;
      return hindmost.filter(({ priority }) => priority > last);
    };
    const old = (await findOld(1)).length > 0 ? await findOld(TASKS_AT_ONCE) : [];
    await Promise.all(old.map(({ id = "" }) => queue.remove(id)));
    await this.dueTasks.add(old.map(({ data }) => data));
    return old.length;
  }

  /** How many workers are connected to a queue. Undefined where Redis does not list its clients. */
  async countWorkers(name: string): Promise<number | undefined> {
    const workers = await this.get(name)
      .getWorkers()
      .catch(() => undefined);
    // For a Redis without CLIENT LIST, BullMQ gives one made-up entry, which has no address.
    return workers?.every((worker) => "addr" in worker) ? workers.length : undefined;
  }

  /** The settings of the Redis that holds the queues, and the ledger with them. */
  durability(): Promise<Durability> {
    return readDurability(this.redis);
  }

  backlog(name: string): Promise<number> {
    return this.get(name).getJobCountByTypes("waiting", "prioritized", "delayed", "active");
  }

  /** Since when the oldest task that is running, or could be, has been due. */
  async oldestDueAt(name: string): Promise<number | undefined> {
    const deliveries = await this.get(name).getJobs(["active", "waiting", "prioritized"], 0, FIRST_IN_LINE - 1, true);
    const dueAt = deliveries.map(({ timestamp, data }) => Math.max(timestamp, data.notBefore ?? 0));
    return dueAt.length > 0 ? Math.min(...dueAt) : undefined;
  }

  async close(): Promise<void> {
    this.takenTurns.close();
    await this.handedOff();
    this.strikeGiven();
    await Promise.all([...this.queues.values()].map((queue) => queue.close()));
  }

  private async add(tasks: Task[]): Promise<void> {
    await this.turns.give(tasks);
    for (let at = 0; at < tasks.length; at += TASKS_AT_ONCE) await this.addAtOnce(tasks.slice(at, at + TASKS_AT_ONCE));
  }

  private async addAtOnce(tasks: Task[]): Promise<void> {
    const now = this.now();
    const additions = [...new Set(tasks.map(queueFor))].map(async (name) => {
      const own = tasks.filter((task) => queueFor(task) === name);
      const jobs = own.map((task) => ({
        name: task.type,
        data: task,
        opts: {
          // Not `jobId`: BullMQ silently ignores an ID that it still keeps as failed.
          deduplication: { id: taskId(task) },
          delay: Math.max(0, Math.ceil((task.notBefore ?? 0) - now)),
          // BullMQ serves a task with no priority first.
          priority: task.type === "send" && task.turn ? Math.min(task.turn, LAST_PRIORITY) : undefined,
        },
      }));
      const queue = this.get(name);
      // `addBulk` builds an ioredis pipeline, which takes as long as adding several tasks.
      await (jobs.length > 4
        ? queue.addBulk(jobs)
        : Promise.all(jobs.map(({ name, data, opts }) => queue.add(name, data, opts))));
    });
    await Promise.all(additions);
    this.given.push(...tasks.map(taskId));
    this.strikeTimer ??= setTimeout(() => this.strikeGiven(), STRIKE_AFTER_MS);
  }

  /** If this is lost, the sweeper finds that BullMQ has the tasks, and strikes them off itself. */
  private strikeGiven(): void {
    clearTimeout(this.strikeTimer);
    this.strikeTimer = undefined;
    this.dueTasks.strike(this.given.splice(0)).catch(() => undefined);
  }
}
