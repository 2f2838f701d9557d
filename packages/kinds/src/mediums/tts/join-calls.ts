import { readFile } from "node:fs/promises";
import {
  type AudioFormat,
  LIMITS,
  type PlannedCall,
  Problem,
  type StoredFile,
  type Suspect,
  targetOf,
} from "@onetake/contracts";
import {
  encodeMix,
  inScratch,
  type Labels,
  labelWavFile,
  type Layout,
  mixAudio,
  type PartSpan,
  requireRoom,
} from "@onetake/media";
import { measureFile } from "../../files.ts";
import type { FinishedCall, OutputPlace } from "../../kind.ts";
import { AUDIO_TYPES } from "./media-types.ts";
import { encodeAhead, spliceCalls, type SplicedCalls } from "./splice-calls.ts";
import { type Sources, Workshop } from "./workshop.ts";

/** A join holds its audio as 16-bit samples at up to 44.1 kHz: levelled, as the result, and in part as it was decoded. */
const SCRATCH_BYTES_PER_SECOND = 44_100 * 2 * 3;

/** For audio whose request could not choose. It is about as loud as providers' own files. */
const PLAIN_LUFS = -20;

export const AUDIO_LIMIT = `${LIMITS.audioSeconds / 3_600} hours`;

/** The silence before each call. */
const pausesOf = (calls: PlannedCall[], gapSeconds: number): number[] =>
  calls.map(({ turn, pauseBefore = 0 }, at) => pauseBefore + (at > 0 && calls[at - 1]?.turn !== turn ? gapSeconds : 0));

export const pauseSeconds = (calls: PlannedCall[], gapSeconds: number): number =>
  pausesOf(calls, gapSeconds).reduce((sum, seconds) => sum + seconds, 0);

/** How long the joined audio lasts, as far as the calls have their files. */
export const knownSeconds = (calls: PlannedCall[], gapSeconds: number): number =>
  calls.reduce(
    (sum, { files, tempo = 1 }) => sum + (files?.[0]?.duration ?? 0) / tempo,
    pauseSeconds(calls, gapSeconds),
  );

/** What is suspect in the calls' files, at the times that it has once each call begins at its `start`. */
export function suspectsIn(calls: FinishedCall[], spans: { start: number }[]): Suspect[] | undefined {
  const suspects = calls.flatMap(({ files, turn, tempo = 1 }, at) =>
    (files[0]?.suspect ?? []).map(({ time, reason }) => ({
      turn,
      time: Number(((spans[at]?.start ?? 0) + time / tempo).toFixed(2)),
      reason,
    })),
  );
  return suspects.length > 0 ? suspects : undefined;
}

/** Music and the cover are named by their hashes among the job's inputs. */
interface Joining {
  format: AudioFormat;
  gapSeconds: number;
  lastPause?: number;
  loudness?: number;
  intro?: string;
  outro?: string;
  musicSeconds?: number;
  cover?: string;
}

function sourcesOf(calls: FinishedCall[], joining: Joining): Sources {
  const { gapSeconds, lastPause = 0, loudness = PLAIN_LUFS, intro, outro } = joining;
  const pauses = pausesOf(calls, gapSeconds);
  const lines = calls.map(({ files: [file], tempo }, at) => ({
    file,
    tempo,
    seconds: (file?.duration ?? 0) / (tempo ?? 1),
    pauseBefore: pauses[at] ?? 0,
    pauseAfter: pauses[at + 1] ?? 0,
  }));
  return { lines, lufs: loudness, lastPause, intro, outro };
}

/** Does what can be done towards an MP3 with the calls that have their files, and gives whether there is more. */
export const prepareJoin = (calls: FinishedCall[], joining: Joining, place: OutputPlace): Promise<boolean> =>
  inScratch((folder) => encodeAhead(sourcesOf(calls, joining), new Workshop(folder, place), place));

type Joined = Omit<SplicedCalls, "clips" | "index"> & Partial<Pick<SplicedCalls, "index">>;
type Labeller = (times: Pick<Layout, "spans" | "duration">) => Promise<Labels>;

async function joinWav({ lines, ...sources }: Sources, workshop: Workshop, labelsFor: Labeller): Promise<Joined> {
  const music = await workshop.fetchMusic(sources);
  const parts = await workshop.fetchLines(lines);
  const mix = await mixAudio({ ...sources, ...music, parts, format: "wav", folder: workshop.folder });
  const { aigc } = await labelsFor(mix);
  const path = await encodeMix(mix);
  if (aigc) await labelWavFile(path, aigc);
  return { ...mix, path, ...(await measureFile(path)) };
}

/** A voice labels all of its lines or none. */
const firstFileOfEachVoice = (calls: FinishedCall[]): string[] =>
  [
    ...new Map(
      calls.toReversed().map(({ order, files }) => [`${order.provider} ${targetOf(order)}`, files[0]?.name ?? ""]),
    ).values(),
  ].toReversed();

/** Stores the calls as one file, with a pause between turns, and says where each call lies in it. */
export function joinCalls(
  calls: FinishedCall[],
  joining: Joining,
  place: OutputPlace,
  labelsFor?: Labeller,
): Promise<{ audio: StoredFile; spans: PartSpan[] }> {
  const { format, gapSeconds, lastPause = 0, musicSeconds = 0, cover } = joining;
  const seconds = knownSeconds(calls, gapSeconds);
  if (seconds > LIMITS.audioSeconds) {
    const cuts = cutsFor(calls, gapSeconds).join(", and before ");
    const remedy = `Cut the text before ${cuts}. Submit each part with reuse, or with basedOn set to this job, and nothing is bought again`;
    throw new Problem(
      "too_large",
      `The audio came to over ${AUDIO_LIMIT}, which is the limit for one file. ${remedy}.`,
    );
  }
  return inScratch(async (folder) => {
    const partBytes = calls.flatMap(({ files }) => files).reduce((sum, { bytes }) => sum + bytes, 0);
    await requireRoom(folder, partBytes + (seconds + lastPause + musicSeconds) * SCRATCH_BYTES_PER_SECOND);
    const [sources, workshop] = [sourcesOf(calls, joining), new Workshop(folder, place)];
    const withCover: Labeller = async (times) => ({
      ...(await labelsFor?.(times)),
      aigc: await workshop.labelOf(firstFileOfEachVoice(calls), calls.map(({ files }) => files[0]?.sha256).join()),
      cover: cover && format === "mp3" ? await readFile(await workshop.fetch(place.inputName(cover))) : undefined,
    });
    const { path, bytes, sha256, spans, duration, index }: Joined =
      format === "wav"
        ? await joinWav(sources, workshop, withCover)
        : await spliceCalls(sources, workshop, place, withCover);
    const audio = {
      name: `${place.stemFor(sha256)}.${format}`,
      mediaType: AUDIO_TYPES[format],
      duration: Number(duration.toFixed(3)),
      voiceVersion: [...new Set(calls.map(({ files }) => files[0]?.voiceVersion))].join(", "),
      suspect: suspectsIn(calls, spans),
      bytes,
      sha256,
    };
    await place.storage.putFile(audio.name, path);
    await index?.(audio.name);
    return { audio, spans };
  });
}

/** Where to cut a text that is too long for one file. A cut inside a call would have that call bought again. */
function cutsFor(calls: FinishedCall[], gapSeconds: number): string[] {
  let seconds = 0;
  return calls.flatMap((call) => {
    const own = knownSeconds([call], 0) + gapSeconds;
    seconds += own;
    if (seconds <= LIMITS.audioSeconds || call.order.medium !== "tts") return [];
    seconds = own;
    const words = JSON.stringify([...call.order.text].slice(0, 40).join(""));
    return call.turn ? `${words} in turn ${call.turn}` : words;
  });
}
