import { randomUUID } from "node:crypto";
import type { Redis } from "ioredis";
import type { JobWithInput, Snapshot } from "../records.ts";
import { KEYS } from "../redis-keys.ts";
import { conclude } from "../rules/conclude.ts";
import { Draft } from "../rules/draft.ts";
import { flatten, type Scripts } from "../scripts/index.ts";
import { type Task, taskId, tasksOf } from "../tasks.ts";
import { JobReader, type Scope } from "./job-reader.ts";
import { firstSnapshot, type NewJob } from "./new-job.ts";
import { writesFor } from "./writes.ts";

export type Rule = (draft: Draft) => void;

export interface JobStoreOptions {
  /** Told of each new task once it is committed. It may lose them: the sweeper finds those again. */
  handOff: (tasks: Task[]) => void;
  now: () => number;
}

/** Random, so that a script which ioredis sends twice can tell its own commit from another's. */
const newVersion = (): string => randomUUID().slice(-12);

/** Changes jobs: read, apply a rule, and commit unless another change came first, in which case begin again. */
export class JobStore extends JobReader {
  /** The last change in line for each job. Without a line, the calls of one long job would keep undoing each other's reads. */
  private readonly lines = new Map<string, Promise<unknown>>();

  constructor(
    redis: Redis,
    private readonly scripts: Scripts,
    private readonly options: JobStoreOptions,
  ) {
    super(redis);
  }

  /** Creates the job, unless its requestId is taken; then it gives the job that took it. */
  async admit(newJob: NewJob): Promise<JobWithInput & { isNew: boolean }> {
    const now = this.options.now();
    const version = newVersion();
    const draft = new Draft({ ...firstSnapshot(newJob, now), version }, now);
    draft.record({ type: "admitted", by: newJob.keyId });
    // A job whose calls are all reused has nothing to wait for.
    if (draft.count("unsent") === 0) conclude(draft);
    const { job, calls, deliveries, events } = draft;
    const after = { version, job, calls, deliveries };
    const { input } = newJob;
    const writes = flatten(writesFor({ after, input, events, now }));
    const holderId = await this.scripts.admit(KEYS.requests(job.tenant), [job.requestId, job.id, ...writes]);
    if (holderId === job.id) {
      this.options.handOff(tasksOf(after, now));
      return { job, input, isNew: true };
    }
    const holder = await this.get(holderId);
    if (!holder) throw new Error(`${holderId} holds a requestId but is not in Redis`);
    return { ...holder, isNew: false };
  }

  /**
   * Applies `rule`, which may run more than once, and gives the job as it then is.
   * Passing a snapshot that has the calls in `scope` saves reading it again.
   */
  async change(target: string | Snapshot, scope: Scope, rule: Rule): Promise<Snapshot> {
    const id = typeof target === "string" ? target : target.job.id;
    const ahead = this.lines.get(id);
    const known = typeof target === "string" || ahead ? undefined : target;
    const run = (): Promise<Snapshot> => this.commit(id, scope, rule, known);
    const turn = ahead ? ahead.then(run, run) : run();
    this.lines.set(id, turn);
    try {
      return await turn;
    } finally {
      if (this.lines.get(id) === turn) this.lines.delete(id);
    }
  }

  /** Open jobs that nobody has looked at lately. They are not offered again for `againInMs`. */
  claimForSweep(limit: number, againInMs: number): Promise<string[]> {
    const now = this.options.now();
    return this.scripts.claimDue(KEYS.open, [now, now + againInMs, limit]);
  }

  private async commit(id: string, scope: Scope, rule: Rule, known?: Snapshot): Promise<Snapshot> {
    for (let given = known; ; given = undefined) {
      const before = given ?? (await this.load(id, scope));
      if (!before) throw new Error(`${id} is not in Redis`);
      const now = this.options.now();
      const draft = new Draft(before, now);
      rule(draft);
      conclude(draft);
      const { job, calls, deliveries, events } = draft;
      const isUnchanged =
        job.revision === before.job.revision && draft.changedCalls.size === 0 && deliveries === before.deliveries;
      if (isUnchanged && given) continue;
      if (isUnchanged) return before;

      const after = { version: newVersion(), job, calls, deliveries };
      const replacesHistory = job.deletedAt !== before.job.deletedAt;
      if (replacesHistory) events.unshift(...(await this.events(id)).map(({ message, ...event }) => event));
      const writes = flatten(writesFor({ before, after, events, replacesHistory, now }));
      if ((await this.scripts.commit(KEYS.job(id), [before.version, after.version, ...writes])) === "stale") continue;
      const handed = new Set(tasksOf(before, now).map(taskId));
      this.options.handOff(tasksOf(after, now).filter((task) => !handed.has(taskId(task))));
      return after;
    }
  }
}
