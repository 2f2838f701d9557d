/** A job's ID begins with its time, so IDs sort by age, and a time is a place in every index. */
import { randomInt } from "node:crypto";
import type { Instant } from "@onetake/contracts";
import { decodeTime, encodeTime, monotonicFactory, type ULIDFactory } from "ulid";

/** `randomInt` draws on a pool. The library's own source asks the system for each character. */
const newFactory = (): ULIDFactory => monotonicFactory(() => randomInt(32) / 32);

let last = { at: 0, nextUlid: newFactory() };

/** A factory never goes back in time, so after a clock that ran ahead it would date every job in the future. */
export function newJobId(now: Instant): string {
  last = { at: now, nextUlid: now < last.at ? newFactory() : last.nextUlid };
  return `job_${last.nextUlid(now)}`;
}

export const createdAtOf = (id: string): Instant => decodeTime(id.replace("job_", ""));

/** Sorts after the IDs of earlier jobs, and before all others. */
export const placeOf = (instant: Instant): string => `job_${encodeTime(Math.max(Math.floor(instant), 0))}`;
