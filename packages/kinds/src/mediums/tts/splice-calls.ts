/** Makes a job's MP3 from clips. It encodes only those that neither the job nor one that it took readings from has kept. */
import { hash } from "node:crypto";
import { join } from "node:path";
import {
  CLIP_VERSION,
  type ClipInFile,
  encodeClips,
  type Labels,
  type Layout,
  layOut,
  splice,
  type Spliced,
  stretchesOf,
} from "@onetake/media";
import { FILES_AT_ONCE } from "@onetake/storage";
import pMap from "p-map";
import type { OutputPlace } from "../../kind.ts";
import { findClips, keepIndex, type KeptClip } from "./kept-clips.ts";
import type { Line, Sources, Workshop } from "./workshop.ts";

/** Less is not worth an ffmpeg of its own. More would keep the job's assembly waiting. */
const AHEAD_SECONDS = { least: 10, most: 300 };

/** A stretch of the job. Its key stands for all that its sound depends on, so a clip with that key holds this job's own audio. */
interface Wanted extends Pick<Sources, "intro" | "outro"> {
  key: string;
  lines: Line[];
  isFirst: boolean;
  lastPause?: number;
  /** The pause that is not in its clip. */
  pauseBefore: number;
  seconds: number;
}

function wantedIn({ lines: all, lufs, ...ends }: Sources): Wanted[] {
  const stretches = stretchesOf(all, ends);
  return stretches.map((lines, at) => {
    const [isFirst, isLast] = [at === 0, at === stretches.length - 1];
    const own = {
      isFirst,
      intro: isFirst ? ends.intro : undefined,
      outro: isLast ? ends.outro : undefined,
      lastPause: isLast ? ends.lastPause : undefined,
    };
    const sounds = lines.map(({ file, tempo, pauseBefore, pauseAfter }, place) => {
      return [file?.sha256, tempo, (isFirst || place > 0) && pauseBefore, pauseAfter];
    });
    return {
      ...own,
      key: hash("sha256", JSON.stringify([CLIP_VERSION, lufs, own, sounds]), "base64url"),
      lines,
      pauseBefore: isFirst ? 0 : (lines[0]?.pauseBefore ?? 0),
      seconds: lines.reduce((sum, { seconds }) => sum + seconds, 0),
    };
  });
}

async function encode(wanted: Wanted[], lufs: number, workshop: Workshop): Promise<Map<string, ClipInFile>> {
  const parts = await workshop.fetchLines(wanted.flatMap(({ lines }) => lines));
  const stretches = await pMap(
    wanted.map((each) => ({ ...each, parts: parts.splice(0, each.lines.length) })),
    async (each) => ({ ...each, ...(await workshop.fetchMusic(each)) }),
  );
  const clips = await encodeClips(stretches, lufs, workshop.folder);
  return new Map(clips.map((clip, at) => [wanted[at]?.key ?? "", clip]));
}

function laidOut(wanted: Wanted[], clips: Map<string, ClipInFile>): Layout {
  return layOut(wanted.map(({ key, pauseBefore }) => ({ ...(clips.get(key) as ClipInFile), pauseBefore })));
}

export interface SplicedCalls extends Spliced, Pick<Layout, "spans" | "duration"> {
  path: string;
  /** Keeps the index of the clips, for the file once it has this name. */
  index: (name: string) => Promise<void>;
}

export async function spliceCalls(
  sources: Sources,
  workshop: Workshop,
  { storage, prefixes }: OutputPlace,
  labelsFor: (layout: Layout) => Promise<Labels>,
): Promise<SplicedCalls> {
  const wanted = wantedIn(sources);
  const keys = wanted.map(({ key }) => key);
  const path = join(workshop.folder, "joined.mp3");
  // A lone clip would be of use only to a job with just the same audio.
  const isIndexed = wanted.length > 1;

  async function spliceWith(kept: Map<string, KeptClip>): Promise<SplicedCalls> {
    const missing = wanted.filter(({ key }) => !kept.has(key));
    const fetchKept = async (key: string): Promise<[string, ClipInFile][]> => {
      const { name, ...clip } = kept.get(key) as KeptClip;
      return [[key, { ...clip, path: await workshop.fetch(name) }]];
    };
    const gathering = [
      encode(missing, sources.lufs, workshop),
      pMap(new Set(keys.filter((key) => kept.has(key))), fetchKept, { concurrency: FILES_AT_ONCE }),
    ] as const;
    await Promise.allSettled(gathering);
    const [encoded, fetched] = await Promise.all(gathering);
    const layout = laidOut(wanted, new Map([...fetched.flat(), ...encoded]));
    const spliced = await splice(layout, await labelsFor(layout), path);
    const index = async (name: string): Promise<void> =>
      isIndexed ? keepIndex(storage, name, keys, spliced) : undefined;
    return { ...spliced, spans: layout.spans, duration: layout.duration, path, index };
  }

  const kept = isIndexed ? await findClips(storage, prefixes) : new Map<string, KeptClip>();
  if (!keys.some((key) => kept.has(key))) return spliceWith(new Map());
  // A file of clips may have been damaged, or erased since it was listed.
  return spliceWith(kept).catch(() => spliceWith(new Map()));
}

/** Encodes and keeps some of the stretches whose lines have all come, and gives whether there are more. */
export async function encodeAhead(sources: Sources, workshop: Workshop, place: OutputPlace): Promise<boolean> {
  const { storage, prefixes, stemFor } = place;
  const kept = await findClips(storage, prefixes);
  const ready = wantedIn(sources).filter(({ key, lines }) => !kept.has(key) && lines.every(({ file }) => file));
  let seconds = 0;
  const taken = ready.filter((each) => seconds < AHEAD_SECONDS.most && (seconds += each.seconds) >= 0);
  if (seconds < AHEAD_SECONDS.least) return false;

  const clips = await encode(taken, sources.lufs, workshop);
  const path = join(workshop.folder, "ahead.frames");
  const spliced = await splice(layOut([...clips.values()].map((clip) => ({ ...clip, pauseBefore: 0 }))), {}, path);
  const name = `${stemFor(spliced.sha256)}.frames`;
  await storage.putFile(name, path);
  await keepIndex(storage, name, [...clips.keys()], spliced);
  return taken.length < ready.length;
}
