import { type Clock, Problem, type Step, stepId } from "@onetake/contracts";
import { Commands, type Meters, runEvenWhenFull } from "@onetake/redis";
import type { Redis } from "ioredis";
import type { StepChanges } from "../due-steps.ts";
import type { HandOff } from "../hand-off.ts";
import { wakingSteps } from "../memory/waiters.ts";
import { type Cap, capsFor, dailyResendCap, refusalOf } from "../money/caps.ts";
import { type Postings, postingsFor, writePostings } from "../money/postings.ts";
import type { Job, JobWithInput, Snapshot } from "../records.ts";
import { KEYS } from "../redis-keys.ts";
import { applyTerms, type Terms } from "../rules/admission.ts";
import { deriveStatus } from "../rules/derive-status.ts";
import { JobEdit } from "../rules/job-edit.ts";
import { SCRIPTS } from "../scripts/index.ts";
import { writeSends } from "../sends.ts";
import { isDeadline, stepsOf, withdrawnSends } from "../steps.ts";
import { type Committer, committerFor } from "./commits.ts";
import { countChange } from "./counts.ts";
import { Intake } from "./intake.ts";
import { JobReader, type Scope } from "./job-reader.ts";
import { firstSnapshot, type NewJob, newVersion } from "./new-job.ts";
import { writeChange, writeOpenWork, writeRuledResend } from "./writes.ts";

export type Rule = (edit: JobEdit) => void;

export interface JobStoreOptions {
  handOff: HandOff;
  now: Clock;
  meters: Meters;
}

/** Changes jobs: read, apply a rule, and commit unless another change came first, in which case begin again. */
export class JobStore extends JobReader {
  /** The last change in line for each job. Without a line, the calls of one long job would keep undoing each other's reads. */
  private readonly lines = new Map<string, Promise<unknown>>();
  private readonly intake: Intake;
  private readonly send: Committer;

  constructor(
    redis: Redis,
    private readonly options: JobStoreOptions,
  ) {
    super(redis);
    this.intake = new Intake(redis, options.handOff);
    this.send = committerFor(redis);
  }

  /** The job that admission would make, or its refusal. Stores nothing. */
  quote(newJob: NewJob, terms: Terms): Promise<Job> {
    return this.rehearse(this.firstEdit(newJob, terms));
  }

  /** Gives each job as `rule` would leave it, or its refusal, as if those asked for before had been done. Stores nothing. */
  previewer(): (id: string, rule: Rule) => Promise<Job> {
    const taken = new Map<string, number>();
    return async (id, rule) => {
      const before = await this.mustLoad(id, "all");
      return this.rehearse(this.edit(before, rule), before.job, taken);
    };
  }

  /** Creates the job, unless its requestId is taken; then it gives the job that took it. */
  async admit(newJob: NewJob, terms: Terms): Promise<JobWithInput & { isNew: boolean }> {
    const edit = this.firstEdit(newJob, terms);
    const { job, calls, deliveries, events, now } = edit;
    const after = { version: newVersion(), job, calls, deliveries };
    const { input } = newJob;
    const holderId = await this.intake.admit({
      after,
      input,
      events,
      steps: { added: stepsOf(after), ended: [] },
      now,
      terms,
    });
    if (holderId === job.id) {
      countChange(this.options.meters, edit);
      return { job, input, isNew: true };
    }
    const holder = (await this.get(holderId)) ?? (await this.findByRequestId(job.tenant, job.requestId));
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
    const queued = ahead ? ahead.then(run, run) : run();
    this.lines.set(id, queued);
    try {
      return await queued;
    } finally {
      if (this.lines.get(id) === queued) this.lines.delete(id);
    }
  }

  /** Runs commands that were worked out from one version of a job, and give it no other. Gives false if it has changed since. */
  async writeIfUnchanged(id: string, readVersion: string, commands: Commands): Promise<boolean> {
    return (await this.send({ id, readVersion, newVersion: "none", caps: [], commands })) === "committed";
  }

  /** Has Redis's log rewritten for text that was erased outside a job. */
  countErasure(): Promise<void> {
    return runEvenWhenFull(this.redis, "INCRBY", KEYS.erasures, "1");
  }

  /** Open jobs that nobody has looked at lately. They are not offered again for `againInMs`. */
  leaseForAudit(limit: number, againInMs: number): Promise<string[]> {
    const now = this.options.now();
    return SCRIPTS.leaseDue(this.redis, KEYS.open, [now, now + againInMs, limit]);
  }

  private firstEdit(newJob: NewJob, terms: Terms): JobEdit {
    const { day, keyId } = terms;
    return this.edit(firstSnapshot(newJob, { day, keyId }, this.options.now()), (edit) => {
      edit.record({ type: "admitted", by: keyId });
      applyTerms(edit, terms);
    });
  }

  private edit(before: Snapshot, rule: Rule): JobEdit {
    const edit = new JobEdit(before, this.options.now());
    rule(edit);
    deriveStatus(edit);
    return edit;
  }

  private async rehearse(edit: JobEdit, before?: Job, taken = new Map<string, number>()): Promise<Job> {
    const nameOf = ({ keys, fields }: Cap): string => `${fields?.join()} ${keys.join()}`;
    const caps = moneyOf(edit, before).caps.map((cap) => ({ ...cap, room: cap.room - (taken.get(nameOf(cap)) ?? 0) }));
    const broken =
      caps.length > 0 && (await SCRIPTS.checkCaps(this.redis, KEYS.job(edit.job.id), [JSON.stringify(caps)]));
    if (broken) throw refusalOf(caps, broken);
    for (const cap of caps) taken.set(nameOf(cap), (taken.get(nameOf(cap)) ?? 0) + cap.added);
    return edit.job;
  }

  private async mustLoad(id: string, scope: Scope): Promise<Snapshot> {
    const snapshot = await this.load(id, scope);
    if (!snapshot) throw new Problem("not_found", `${id} is no longer in the ledger. It may have expired.`);
    return snapshot;
  }

  private async commit(id: string, scope: Scope, rule: Rule, known?: Snapshot): Promise<Snapshot> {
    for (let given = known; ; given = undefined) {
      const before = given ?? (await this.mustLoad(id, scope));
      const edit = this.edit(before, rule);
      const { job, calls, deliveries, events, now } = edit;
      const isUnchanged =
        job.revision === before.job.revision &&
        edit.changedCalls.size + edit.sendChanges.length === 0 &&
        deliveries === before.deliveries;
      if (isUnchanged && given) continue;
      if (isUnchanged) return before;

      const after = { version: newVersion(), job, calls, deliveries };
      const replacesHistory = job.deletedAt !== before.job.deletedAt;
      if (replacesHistory) events.unshift(...(await this.events(id)).map(({ message, ...event }) => event));
      const { postings, caps } = moneyOf(edit, before.job);
      const commands = new Commands();
      const steps = stepChanges(before, after);
      writeChange(commands, { before, after, events, steps, replacesHistory, now });
      writeSends(commands, edit.sendChanges, now);
      writePostings(commands, job.tenant, postings);
      writeOpenWork(commands, job.tenant, [before.job], [job]);
      if (edit.ruledResend) writeRuledResend(commands, edit.ruledResend);
      const reply = await this.send({ id, readVersion: before.version, newVersion: after.version, caps, commands });
      if (reply === "stale") continue;
      if (reply !== "committed") throw refusalOf(caps, reply);
      countChange(this.options.meters, edit);
      this.options.handOff.add(steps.added.filter((step) => !isDeadline(step)));
      this.options.handOff.withdraw(withdrawnSends(steps.ended, after));
      this.options.handOff.addOnceKnown(wakingSteps(this.redis, before, after));
      return after;
    }
  }
}

function stepChanges(before: Snapshot, after: Snapshot): StepChanges {
  const [old, current] = [stepsOf(before), stepsOf(after)];
  const missingFrom = (others: Step[], steps: Step[]): Step[] => {
    const ids = new Set(others.map(stepId));
    return steps.filter((step) => !ids.has(stepId(step)));
  };
  return { added: missingFrom(old, current), ended: missingFrom(current, old) };
}

function moneyOf(
  { job, allowance, ruledResend, conditions = [] }: JobEdit,
  before?: Job,
): { postings: Postings; caps: Cap[] } {
  const postings = postingsFor(before ? [before] : [], [job]);
  const caps = allowance ? capsFor([job], allowance, postings) : conditions;
  return { postings, caps: ruledResend ? [...caps, dailyResendCap(ruledResend)] : caps };
}
