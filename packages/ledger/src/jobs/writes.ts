import { DAY_MS, type JobEvent } from "@onetake/contracts";
import type { Commands } from "@onetake/redis";
import { type StepChanges, writeDueSteps } from "../due-steps.ts";
import { writeEntries } from "../memory/entries.ts";
import { writeLoss } from "../memory/same-jobs.ts";
import { openWorkOf, type RuledResend } from "../money/caps.ts";
import { isHeld, type Job, type JobInput, type Snapshot } from "../records.ts";
import { KEYS } from "../redis-keys.ts";
import { hasWork } from "../steps.ts";
import { indexesOf, writeGroups } from "./indexes.ts";
import { isPackable } from "./packing.ts";
import { writeParked } from "./parked-calls.ts";
import { writeSignature } from "./signatures.ts";

/** The audit first reads a job after this. Most jobs are over by then, and are never read. */
const FIRST_AUDIT_AFTER_MS = 2_000;

/** A finished job is compressed after this, by when its caller has usually read the receipt. */
const PACK_AFTER_MS = 5_000;

const KEEP_DAILY_SUM_MS = 2 * DAY_MS;

export interface Change {
  /** Absent for a new job. */
  before?: Snapshot;
  after: Snapshot;
  input?: JobInput;
  events: JobEvent[];
  steps: StepChanges;
  /** The events take the place of the history so far. */
  replacesHistory?: boolean;
  now: number;
}

/** Adds the Redis commands that turn one version of a job into the next. */
export function writeChange(commands: Commands, change: Change): void {
  const { before, after, now } = change;
  const { job } = after;
  const jobJson = JSON.stringify(job);
  writeRecords(commands, change, jobJson);
  writeDueSteps(commands, change.steps, now);
  if (job.deletedAt) commands.add("INCRBY", KEYS.erasures, "1");
  if (job.deletedAt) writeSignature(commands, { job, input: null });
  if (before && (job.parked ?? before.job.parked)) writeParked(commands, before, after);
  writeEntries(commands, before, after);
  writeGroups(commands, before?.job, job);
  if (before) writeLoss(commands, before.job, job);

  const oldIndexes = before ? indexesOf(before.job) : [];
  const newIndexes = indexesOf(job);
  for (const index of oldIndexes) if (!newIndexes.includes(index)) commands.join("ZREM", index, job.id);
  for (const index of newIndexes) if (!oldIndexes.includes(index)) commands.join("ZADD", index, "0", job.id);

  if (!hasWork(after)) commands.join("ZREM", KEYS.open, job.id);
  else if (!before || !hasWork(before)) commands.join("ZADD", KEYS.open, `${now + FIRST_AUDIT_AFTER_MS}`, job.id);
  if (isPackable(after)) commands.join("ZADD", KEYS.toPack, `${now + PACK_AFTER_MS}`, job.id);
  if (before && isNews(before.job, job)) commands.add("PUBLISH", KEYS.settled, `${job.id} ${jobJson}`);
}

/** A stream waits for each call, and for the call that one awaits. Other requests wait for the job to settle, be held or be checked. */
const isNews = (before: Job, job: Job): boolean =>
  job.status !== "Pending" ||
  isHeld(job.stage) ||
  Boolean(before.checks) ||
  job.tally.done !== before.tally.done ||
  job.tally.failed !== before.tally.failed ||
  job.awaitingCalls !== before.awaitingCalls;

export function writeOpenWork(commands: Commands, tenant: string, before: Job[], after: Job[]): void {
  const [was, is] = [openWorkOf(before), openWorkOf(after)];
  for (const field of ["calls", "bytes"] as const)
    if (is[field] !== was[field]) commands.add("HINCRBY", KEYS.openWork(tenant), field, `${is[field] - was[field]}`);
}

export function writeRuledResend(commands: Commands, { day, provider, micros }: RuledResend): void {
  commands.add("HINCRBY", KEYS.ruledResends(day), provider, `${micros}`);
  commands.add("PEXPIRE", KEYS.ruledResends(day), `${KEEP_DAILY_SUM_MS}`);
}

function writeRecords(commands: Commands, change: Change, jobJson: string): void {
  const { before, after, input, events, replacesHistory } = change;
  const { id, deletedAt } = after.job;
  const [key, eventsKey] = [KEYS.job(id), KEYS.events(id)];
  const unpacked = before?.unpacked;
  if (deletedAt || unpacked) commands.add("DEL", key);
  if (unpacked && !deletedAt) commands.join("HSET", key, ...Object.entries(unpacked.fields).flat());

  commands.join("HSET", key, "version", after.version, "job", jobJson);
  if (!deletedAt) {
    if (input) commands.join("HSET", key, "input", JSON.stringify(input));
    if (after.deliveries.length > 0 && after.deliveries !== before?.deliveries)
      commands.join("HSET", key, "deliveries", JSON.stringify(after.deliveries));
    for (const [index, call] of after.calls)
      if (call !== before?.calls.get(index)) commands.join("HSET", key, `${index}`, JSON.stringify(call));
    for (let index = after.job.callCount; index < (before?.job.callCount ?? 0); index++)
      commands.join("HDEL", key, `${index}`);
  }

  if (replacesHistory) commands.add("DEL", eventsKey);
  else for (const event of unpacked?.events ?? []) commands.join("RPUSH", eventsKey, event);
  for (const event of events) commands.join("RPUSH", eventsKey, JSON.stringify(event));
}
