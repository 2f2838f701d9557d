/**
 * A job's signature is a Bloom filter of the short runs of characters in its text. It tells a search which jobs surely
 * lack a word, and so need not be read. A job that has none is read, so a search is right however far the signing has got.
 */
import type { Commands } from "@onetake/redis";
import type { Redis } from "ioredis";
import type { JobWithInput } from "../records.ts";
import { KEYS } from "../redis-keys.ts";
import { SCRIPTS } from "../scripts/index.ts";
import { mayBeInId, textOf } from "./search.ts";

/** Signatures are stored, so a change to how they are made needs a new key for them, and a new stage to sign under. */
const BITS_PER_RUN = 4;

/** A signature is ASCII, so that it can be part of a commit. `scripts/sift.lua` counts the same way. */
const BITS_PER_CHARACTER = 7;

/** Chinese, Japanese and Korean begin here. One or two of their characters are a word. */
const FIRST_IDEOGRAPH = 0x2e80;

/** These four bound the time for which one sifting holds Redis. */
const LONGEST_SIGNATURE = 8_192;
const JOBS_PER_SIFT = 1_000;
const WORDS_PER_SIFT = 8;
const RUNS_PER_WORD = 8;

/** MurmurHash3's finishing steps, which make every bit of the result depend on every bit given. */
function mix(value: number): number {
  const once = Math.imul(value ^ (value >>> 16), 0x85ebca6b);
  const twice = Math.imul(once ^ (once >>> 13), 0xc2b2ae35);
  return (twice ^ (twice >>> 16)) >>> 0;
}

/** Hashes of each three letters in a row, and of each one or two ideographs. A part of a text has no run that the whole lacks. */
function runsIn(text: string): Set<number> {
  const runs = new Set<number>();
  for (const word of new Set(text.split(/\s+/)))
    for (let at = 0, one = 0, two = 0; at < word.length; at++) {
      const code = word.charCodeAt(at);
      const three = mix(two ^ code);
      two = mix(one ^ code);
      one = mix(code);
      if (code >= FIRST_IDEOGRAPH) runs.add(one);
      if (code >= FIRST_IDEOGRAPH && at >= 1) runs.add(two);
      if (code < FIRST_IDEOGRAPH && at >= 2) runs.add(three);
    }
  return runs;
}

function bitsOf(runs: Iterable<number>): number[] {
  const bits: number[] = [];
  for (const run of runs) for (let nth = 0; nth < BITS_PER_RUN; nth++) bits.push(mix(run + nth));
  return bits;
}

/** With a character for each run, about one in thirty of the runs that a job lacks seems to be there. */
export function writeSignature(commands: Commands, found: JobWithInput): void {
  const runs = runsIn(textOf(found));
  const signature = Buffer.alloc(Math.min(runs.size + 1, LONGEST_SIGNATURE));
  for (const bit of bitsOf(runs)) {
    const place = bit % (signature.length * BITS_PER_CHARACTER);
    const at = Math.floor(place / BITS_PER_CHARACTER);
    signature[at] = (signature[at] ?? 0) | (1 << (place % BITS_PER_CHARACTER));
  }
  commands.join("HSET", KEYS.signatures, found.job.id, signature.toString("ascii"));
}

/** A stretch of an index, newest first, whose members are `prefix` and then an ID. Its ends are as ZREVRANGEBYLEX takes them. */
export interface Stretch {
  index: string;
  prefix: string;
  below: string;
  oldest: string;
}

/** The first jobs in a stretch that may have all the words, and the last job that was looked at, unless none is left. */
export async function sift(
  redis: Redis,
  { index, prefix, below, oldest }: Stretch,
  words: string[],
  limit: number,
): Promise<{ ids: string[]; last?: string }> {
  const sought = words.slice(0, WORDS_PER_SIFT).map((word) => ({
    bits: bitsOf([...runsIn(word)].slice(0, RUNS_PER_WORD)),
    inId: mayBeInId(word) && /^\w+$/.test(word) ? word : undefined,
  }));
  const args = [KEYS.signatures, below, oldest, Buffer.byteLength(prefix), JOBS_PER_SIFT, limit];
  const [last, ids] = await SCRIPTS.sift(redis, index, [...args, JSON.stringify(sought)]);
  return { ids, last: last || undefined };
}
