import type { JobEvent } from "@onetake/contracts";
import type { Posting } from "../money/postings.ts";
import { isHeld, type JobInput, type Snapshot } from "../records.ts";
import { KEYS } from "../redis-keys.ts";
import type { Command } from "../scripts/index.ts";
import { hasWork } from "../tasks.ts";
import { indexesOf } from "./indexes.ts";

/** Whoever changes a job hands its tasks to BullMQ, and gets this long to do so before the sweeper looks. */
const FIRST_SWEEP_AFTER_MS = 2_000;

export interface Change {
  /** Absent for a new job. */
  before?: Snapshot;
  after: Snapshot;
  input?: JobInput;
  events: JobEvent[];
  /** The events take the place of the history so far. */
  replacesHistory?: boolean;
  postings: Posting[];
  now: number;
}

/** The Redis commands that turn one version of a job into the next. */
export function writesFor({ before, after, input, events, replacesHistory, postings, now }: Change): Command[] {
  const { job } = after;
  const key = KEYS.job(job.id);
  const fields = ["version", after.version, "job", JSON.stringify(job)];
  if (input) fields.push("input", JSON.stringify(input));
  if (after.deliveries.length > 0 && after.deliveries !== before?.deliveries) {
    fields.push("deliveries", JSON.stringify(after.deliveries));
  }
  const writes: Command[] = [["HSET", key, ...fields]];

  for (const [index, call] of after.calls) {
    if (job.deletedAt) writes.push(["HDEL", key, index]);
    else if (call !== before?.calls.get(index)) writes.push(["HSET", key, index, JSON.stringify(call)]);
  }
  if (job.deletedAt) writes.push(["HDEL", key, "input", "deliveries"]);
  if (replacesHistory) writes.push(["DEL", KEYS.events(job.id)]);
  for (const event of events) writes.push(["RPUSH", KEYS.events(job.id), JSON.stringify(event)]);

  for (const { day, field, amount } of postings) writes.push(["HINCRBY", KEYS.usage(job.tenant, day), field, amount]);

  const oldIndexes = before ? indexesOf(before.job) : [];
  const newIndexes = indexesOf(job);
  for (const index of oldIndexes) if (!newIndexes.includes(index)) writes.push(["ZREM", index, job.id]);
  for (const index of newIndexes) if (!oldIndexes.includes(index)) writes.push(["ZADD", index, 0, job.id]);

  if (!hasWork(after)) writes.push(["ZREM", KEYS.open, job.id]);
  else if (!before || !hasWork(before)) writes.push(["ZADD", KEYS.open, now + FIRST_SWEEP_AFTER_MS, job.id]);
  if (job.status !== "Pending" || isHeld(job.stage) || before?.job.checks)
    writes.push(["PUBLISH", KEYS.settled, job.id]);
  return writes;
}
