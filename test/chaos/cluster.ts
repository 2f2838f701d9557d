import { setTimeout as delay } from "node:timers/promises";
import type { RedisProcess } from "@onetake/testing/redis";
import { until } from "@onetake/testing/until";
import { Queue } from "bullmq";
import { Redis } from "ioredis";
import { startProcess } from "../support/processes.ts";
import type { Installed } from "../support/programs.ts";
import type { Victim } from "./plan.ts";
import { Supervisor } from "./supervisor.ts";

/** Long enough for the living worker to finish the calls that it had, and far shorter than a dead worker's locks. */
const SURVIVOR_MS = 1_000;

/** Two APIs, two workers and their Redis. */
export class Cluster {
  readonly programs: Record<Exclude<Victim, "redis">, Supervisor>;
  /** The calls that were out when a process that held some was killed. No other kill excuses a doubt. */
  readonly heldAtKills = new Set<string>();
  private readonly connection: Redis;
  private readonly queue: Queue;

  constructor(
    { api, worker, env, queue }: Installed,
    folder: string,
    private readonly redis: RedisProcess,
    readonly signal: AbortSignal,
    private readonly losesCalls: boolean,
  ) {
    const supervise = (args: string[]) => new Supervisor(() => startProcess(args, folder, env));
    this.programs = {
      "api 1": supervise(api),
      "api 2": supervise(api),
      "worker 1": supervise(worker),
      "worker 2": supervise(worker),
    };
    this.connection = new Redis(redis.url, { retryStrategy: () => 100, maxRetriesPerRequest: 100 }).on(
      "error",
      () => {},
    );
    this.queue = new Queue(queue, { connection: this.connection, skipMetasUpdate: true }).on("error", () => {});
  }

  get apis() {
    return [this.programs["api 1"], this.programs["api 2"]];
  }

  get crashes() {
    return Object.values(this.programs).flatMap(({ crashes }) => crashes);
  }

  /** Waits for one victim, or for all. */
  async ready(victim?: Victim) {
    for (const [name, program] of Object.entries(this.programs)) {
      if (victim && victim !== name) continue;
      await until(this.signal, () => program.isReady).catch((cause) => {
        throw new Error(`${name} was not ready:\n${program.lastWords()}`, { cause });
      });
    }
  }

  async kill(victim: Victim, downMs: number) {
    if (victim === "redis") {
      await this.redis.kill("SIGKILL");
      await delay(downMs);
      return this.redis.restart();
    }
    await this.programs[victim].kill(downMs, this.losesCalls);
    if (victim.startsWith("worker") && this.losesCalls) await this.noteOrphans();
  }

  /** While anything is left in the provider's queue, a job that looks finished could still be bought again. */
  isDrained = async () => (await this.queue.getJobCountByTypes("active", "waiting", "prioritized", "delayed")) === 0;

  async stop() {
    await Promise.all(Object.values(this.programs).map((program) => program.stop()));
    this.connection.disconnect();
  }

  /**
   * The provider cannot count these: a call is in flight from its mark, before it arrives, until its file is stored.
   * The living worker's late calls look the same, so this is an upper bound.
   */
  private async noteOrphans() {
    const active = async () => [
      ...(await this.queue.getRanges(["active"], 0, -1)),
      ...(await this.connection.zrange("onetake:late:tts:studio", 0, -1)),
    ];
    const atKill = await active();
    await delay(SURVIVOR_MS);
    for (const id of await active()) if (atKill.includes(id)) this.heldAtKills.add(id);
  }
}
