/**
 * A tenant's memory lists each call that has a reading, or is getting one. The entries follow from a job's state, and
 * each commit writes the difference, so no rule can forget them. An entry holds digests and an ID, and never the text.
 */
import { hash } from "node:crypto";
import {
  type CallPlace,
  factsOf,
  fileCountOf,
  type Instant,
  isSuspect,
  type Order,
  reuseKeyOf,
} from "@onetake/contracts";
import type { Commands } from "@onetake/redis";
import { type Call, isEmptied, type Job, type Snapshot } from "../records.ts";
import { KEYS } from "../redis-keys.ts";
import { hasLostPieces } from "../rules/expiry.ts";

/**
 * An entry begins with its state's letter, which is in lower case while its job is under review.
 * - `ready`: it has a reading.
 * - `out`: a provider has it, or it is between two attempts.
 * - `queued`: it is about to be bought.
 * - `inDoubt`: it may be paid for, and nobody is looking for its result any more.
 * - `waiting`: it waits for an equal call that is out.
 * - `flawed`: it was bought, and its audio was bad or is suspect. This is an entry of its own, beside any other.
 */
const LETTERS = { ready: "R", out: "O", queued: "Q", inDoubt: "D", waiting: "W", flawed: "F" } as const;
export type EntryState = keyof typeof LETTERS;

const STATES = new Map(Object.entries(LETTERS).map(([state, letter]) => [letter as string, state as EntryState]));

/**
 * Once equal calls have come back flawed this often while a job waited, the text is to blame, and the job shares the last
 * outcome. `scripts/recall.lua` gives no more entries of a state than this.
 */
export const MOST_FLAWED = 2;

/** The entry of a whole job, by the hash of its content or of its words. */
const JOB_LETTER = "J";

/** Redis packs a sorted set of up to 128 members of up to 64 bytes into a third of the room. So the memory is in many parts. */
const PART_CHARS = 2;

/** `scripts/recall.lua` cuts entries by these widths too. */
const DIGEST_CHARS = 8;
const RANK_CHARS = 9;
const NO_PROJECT = "-".repeat(DIGEST_CHARS);
const ULID_CHARS = 26;

const digest = (text: string): string => hash("sha256", text, "base64url").slice(0, DIGEST_CHARS);

/** Where the entries of equal calls lie. Those of one subject are neighbours, whatever their `variant`. */
export interface Address {
  part: string;
  subject: string;
  variant: string;
}

/** A call's order is one object through all of its changes in a process, so it is hashed once. */
const addresses = new WeakMap<Order, Address>();

export function addressOf(order: Order): Address {
  let address = addresses.get(order);
  if (!address) {
    const whole = digest(factsOf(order).subject(order));
    address = {
      part: whole.slice(0, PART_CHARS),
      subject: whole.slice(PART_CHARS),
      variant: digest(reuseKeyOf(order)),
    };
    addresses.set(order, address);
  }
  return address;
}

/** A suspect reading is listed under a subject that only its own project asks for. */
export const addressInProject = (address: Address, project: string): Address => ({
  ...address,
  subject: digest(address.subject + project).slice(PART_CHARS),
});

export const projectTagOf = (project?: string): string => (project === undefined ? NO_PROJECT : digest(project));

/** A call of an earlier format does not say when it was bought. */
export const readAtOf = (job: Job, call: Call): Instant => call.readAt ?? job.createdAt;

const failedReview = ({ needsReview, failure }: Job): boolean => needsReview === true && failure?.code === "rejected";

export function entryStateOf(job: Job, call: Call): EntryState | undefined {
  if (job.deletedAt ?? failedReview(job)) return undefined;
  switch (call.state) {
    case "done":
      // Under review, only the job that bought a reading offers it, so that rejecting that job withdraws it.
      if (job.needsReview && call.origin !== undefined) return undefined;
      if (isSuspect(call) && job.project === undefined) return undefined;
      return hasLostPieces(job) || call.isLost || (call.files?.length ?? 0) < fileCountOf(call.order)
        ? undefined
        : "ready";
    case "sending":
    case "accepted":
      return "out";
    case "uncertain":
      return call.watch ? "out" : "inDoubt";
    case "unsent":
      if (call.inDoubt) return "out";
      if (job.needsApproval ?? job.isScheduled) return undefined;
      if (call.awaits) return "waiting";
      // One that is parked may wait for hours, and another job may have a fallback to go to.
      if (call.attempts > 0 && !call.isParked) return "out";
      return job.contentHash ? "queued" : undefined;
    default:
      return undefined;
  }
}

/** When the call's own purchase proved bad or suspect. A copy of a suspect reading is no further purchase. */
export function flawedAtOf(job: Job, call: Call): Instant | undefined {
  if (isEmptied(job) || failedReview(job)) return undefined;
  const isKept = isSuspect(call) && call.origin === undefined && !call.isLost && !hasLostPieces(job);
  return isKept ? call.readAt : call.badAt;
}

export const letterOf = (state: EntryState, isUnderReview?: boolean): string =>
  isUnderReview ? LETTERS[state].toLowerCase() : LETTERS[state];

/** What all entries of equal calls in one state begin with. Readings that projects hold lie apart, to be walked through. */
export const prefixOf = (letter: string, { subject, variant }: Address, isInProject = false): string =>
  `${letter}${subject}${Number(isInProject)}${variant}`;

export const rankOf = (rank: number): string => Math.floor(rank).toString(36).padStart(RANK_CHARS, "0");

/** A tilde sorts after every character of an entry. */
export const rangeOf = (prefix: string): [min: string, max: string] => [`[${prefix}`, `(${prefix}~`];

export interface Entry {
  key: string;
  member: string;
}

export function entryOf(job: Job, call?: Call): Entry | undefined {
  const state = call && entryStateOf(job, call);
  return (
    state && entryIn(state, job, call, state === "ready" ? readAtOf(job, call) : state === "waiting" ? call.ticket : 0)
  );
}

export function flawEntryOf(job: Job, call?: Call): Entry | undefined {
  const flawedAt = call && flawedAtOf(job, call);
  return call && flawedAt ? entryIn("flawed", job, call, flawedAt) : undefined;
}

function entryIn(state: EntryState, job: Job, call: Call, rank: number): Entry {
  const shared = addressOf(call.order);
  const project = state === "ready" ? job.project : undefined;
  const address = project !== undefined && isSuspect(call) ? addressInProject(shared, project) : shared;
  const member =
    prefixOf(letterOf(state, job.needsReview && state !== "waiting"), address, project !== undefined) +
    rankOf(rank) +
    projectTagOf(project) +
    job.id.slice(-ULID_CHARS) +
    call.index.toString(36);
  return { key: KEYS.memory(job.tenant, address.part), member };
}

export interface ParsedEntry extends CallPlace {
  member: string;
  state: EntryState;
  variant: string;
  /** When a reading or a flawed call was bought, or the ticket of a call that waits. */
  rank: number;
  projectTag: string;
}

export function parseEntry(member: string): ParsedEntry {
  let at = 2 + DIGEST_CHARS - PART_CHARS;
  const next = (chars: number): string => member.slice(at, (at += chars));
  return {
    member,
    state: STATES.get(member.charAt(0).toUpperCase()) as EntryState,
    variant: next(DIGEST_CHARS),
    rank: Number.parseInt(next(RANK_CHARS), 36),
    projectTag: next(DIGEST_CHARS),
    jobId: `job_${next(ULID_CHARS)}`,
    index: Number.parseInt(member.slice(at), 36),
  };
}

/** The key and the prefix of the entries of the jobs that have this content. Each ends in its job's ID. */
export const contentEntryOf = (tenant: string, contentHash: string): Entry => ({
  key: KEYS.memory(tenant, contentHash.slice(0, PART_CHARS)),
  member: JOB_LETTER + contentHash.slice(PART_CHARS),
});

function jobEntryOf(job: Job, field: "contentHash" | "wordsHash"): Entry | undefined {
  if (!job[field] || isEmptied(job)) return undefined;
  const { key, member } = contentEntryOf(job.tenant, job[field]);
  return { key, member: member + job.id };
}

/** What the entries of a job's calls depend on, besides those calls. A rule that changes any of it has loaded them all. */
const bearingOf = (job: Job): string =>
  [job.deletedAt, hasLostPieces(job), failedReview(job), job.needsReview, job.needsApproval, job.isScheduled].join();

export function writeEntries(commands: Commands, before: Snapshot | undefined, after: Snapshot): void {
  const replace = (old?: Entry, entry?: Entry): void => {
    if (old?.member === entry?.member) return;
    if (old) commands.join("ZREM", old.key, old.member);
    if (entry) commands.join("ZADD", entry.key, "0", entry.member);
  };
  for (const field of ["contentHash", "wordsHash"] as const)
    replace(before && jobEntryOf(before.job, field), jobEntryOf(after.job, field));
  const bearsOnAll = !before || bearingOf(before.job) !== bearingOf(after.job);
  for (const write of [entryOf, flawEntryOf]) {
    for (const [index, call] of after.calls) {
      const old = before?.calls.get(index);
      if (bearsOnAll || call !== old) replace(before && write(before.job, old), write(after.job, call));
    }
    for (const [index, old] of before?.calls ?? [])
      if (before && !after.calls.has(index)) replace(write(before.job, old), undefined);
  }
}
