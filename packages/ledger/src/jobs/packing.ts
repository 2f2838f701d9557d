/** Jobs may be kept for good, and Redis keeps them in memory. So one that is over is folded, history and all, into one value. */
import { deflateRawSync, inflateRawSync } from "node:zlib";
import type { Snapshot, Unpacked } from "../records.ts";
import { hasWork } from "../steps.ts";

/** Reading a packed job's receipt unpacks all of it, so a long job is left as it is. */
const MOST_CALLS = 20;

/** Most jobs are a kilobyte or two, and zlib's usual tables take longer to clear than those take to compress. */
const SMALL_TABLES = { level: 1, windowBits: 12, memLevel: 4, chunkSize: 4_096 };

export const isPackable = (snapshot: Snapshot): boolean =>
  (snapshot.job.status === "Succeeded" || snapshot.job.status === "Failed") &&
  snapshot.job.callCount <= MOST_CALLS &&
  !hasWork(snapshot);

/** JSON has no raw tabs or line breaks, so they can part its texts without escaping them again. */
export const pack = ({ fields, events }: Unpacked): Buffer =>
  deflateRawSync(`${Object.entries(fields).flat().join("\t")}\n${events.join("\t")}`, SMALL_TABLES);

export function unpack(packed: Buffer): Unpacked {
  const [pairs = [], events = []] = inflateRawSync(packed, SMALL_TABLES)
    .toString()
    .split("\n")
    .map((line) => line.split("\t"));
  const fields: Unpacked["fields"] = {};
  for (let at = 0; at < pairs.length; at += 2) fields[pairs[at] as string] = pairs[at + 1] as string;
  return { fields, events };
}
