/**
 * Beside a file of MP3 frames, a job keeps an index of the clips in it, so that they need not be encoded again. The file is
 * the job's MP3, or one of `.frames` that was encoded while other calls were still out. `/files` serves neither of ours.
 */
import { type Clip, type Spliced } from "@onetake/media";
import { FILES_AT_ONCE, type Storage } from "@onetake/storage";
import pMap from "p-map";
import { z } from "zod";

const Span = z.object({ start: z.number(), end: z.number() });
const Count = z.int().nonnegative();
const Index = z.record(
  z.string(),
  z.object({
    offset: Count,
    bytes: Count,
    frames: Count,
    checksum: Count,
    lead: z.number(),
    seconds: z.number(),
    spans: z.array(Span.extend({ sounds: z.array(Span) })),
  }),
);

export type KeptClip = Clip & { name: string };

const indexOf = (name: string): string => name.replace(/\.\w+$/, ".clips");

/** Of a job's files, those that only save time, less the index of any file in `kept`. */
export const clipFilesIn = (names: string[], kept: { name: string }[] = []): string[] =>
  names.filter((name) => /\.(clips|frames)$/.test(name) && !kept.some((file) => indexOf(file.name) === name));

export function keepIndex(storage: Storage, name: string, keys: string[], { clips }: Spliced): Promise<void> {
  const index = Object.fromEntries(keys.map((key, at) => [key, clips[at]]));
  return storage.put(indexOf(name), Buffer.from(JSON.stringify(index)));
}

/** The clips of the jobs with these prefixes, by key. An earlier job's wins, and an index that cannot be read is passed over. */
export async function findClips(storage: Storage, prefixes: string[]): Promise<Map<string, KeptClip>> {
  const names = new Set((await pMap(prefixes, (prefix) => storage.list(prefix))).flat());
  const read = async (name: string): Promise<[string, KeptClip][]> => {
    const index = Index.parse(JSON.parse(String(await storage.read(indexOf(name)))));
    return Object.entries(index).map(([key, clip]) => [key, { ...clip, name }]);
  };
  const indexed = [...names].filter((name) => name !== indexOf(name) && names.has(indexOf(name)));
  const found = await pMap(indexed, (name) => read(name).catch(() => []), { concurrency: FILES_AT_ONCE });
  return new Map(found.reverse().flat());
}
