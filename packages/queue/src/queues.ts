import { type Durability, readDurability, type Task, taskId } from "@onetake/ledger";
import { Queue } from "bullmq";
import type { Redis } from "ioredis";
import type { Logger } from "pino";
import { queueFor } from "./names.ts";

/** The giving end of BullMQ. */
export class Queues {
  private readonly queues = new Map<string, Queue<Task>>();
  private readonly inFlight = new Set<Promise<void>>();

  constructor(
    private readonly redis: Redis,
    private readonly log: Logger,
  ) {}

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

  /** Adds those of the tasks that BullMQ lacks, and gives them. */
  async restore(tasks: Task[]): Promise<Task[]> {
    const held = await Promise.all(tasks.map((task) => this.get(queueFor(task)).getDeduplicationJobId(taskId(task))));
    const missing = tasks.filter((_, at) => !held[at]);
    await this.add(missing);
    return missing;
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

  async close(): Promise<void> {
    await Promise.all(this.inFlight);
    await Promise.all([...this.queues.values()].map((queue) => queue.close()));
  }

  private async add(tasks: Task[]): Promise<void> {
    const now = Date.now();
    const additions = [...new Set(tasks.map(queueFor))].map((name) => {
      const jobs = tasks
        .filter((task) => queueFor(task) === name)
        .map((task) => ({
          name: task.type,
          data: task,
          // Not `jobId`: BullMQ silently ignores an ID that it still keeps as failed.
          opts: { deduplication: { id: taskId(task) }, delay: Math.max(0, Math.ceil((task.notBefore ?? 0) - now)) },
        }));
      return this.get(name).addBulk(jobs);
    });
    await Promise.all(additions);
  }
}
