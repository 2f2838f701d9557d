import { createHash } from "node:crypto";
import { createReadStream, createWriteStream } from "node:fs";
import { stat } from "node:fs/promises";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { type AudioFormat, LIMITS, type PlannedCall, Problem, type StoredFile, type Suspect } from "@onetake/contracts";
import { encodeMix, inScratch, type Labels, type Mix, mixAudio, type PartSpan, requireRoom } from "@onetake/media";
import pMap from "p-map";
import type { FinishedCall, OutputPlace } from "../../kind.ts";

const AUDIO_TYPES = { wav: "audio/wav", mp3: "audio/mpeg" };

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

/** Stores the calls as one file, with a pause between turns, and says where each call lies in it. */
export function joinCalls(
  calls: FinishedCall[],
  { format, gapSeconds, lastPause = 0, loudness = PLAIN_LUFS, musicSeconds = 0, ...inputs }: Joining,
  { storage, stemFor, inputName }: OutputPlace,
  labelsFor?: (mix: Mix) => Promise<Labels>,
): Promise<{ audio: StoredFile; spans: PartSpan[] }> {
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
    async function fetchAs(ownName: string, name?: string): Promise<string> {
      if (!name) throw new Error(`The job's ${ownName} has no file.`);
      await pipeline(await storage.stream(name), createWriteStream(join(folder, ownName)));
      return join(folder, ownName);
    }
    const [intro, outro, cover] = await pMap(["intro", "outro", "cover"] as const, async (field) => {
      const sha256 = inputs[field];
      return sha256 && fetchAs(`given-${field}`, inputName(sha256));
    });
    const pauses = pausesOf(calls, gapSeconds);
    const parts = await pMap(
      calls,
      async ({ files, tempo }, at) => ({
        path: await fetchAs(`call-${at + 1}`, files[0]?.name),
        tempo,
        pauseBefore: pauses[at] ?? 0,
      }),
      { concurrency: 8 },
    );
    const mix = await mixAudio({ parts, lastPause, lufs: loudness, format, intro, outro, folder });
    const path = await encodeMix(mix, { ...(await labelsFor?.(mix)), cover });

    const hash = createHash("sha256");
    await pipeline(createReadStream(path, { highWaterMark: 1024 * 1024 }), hash);
    const sha256 = hash.digest("hex");
    const audio = {
      name: `${stemFor(sha256)}.${format}`,
      mediaType: AUDIO_TYPES[format],
      duration: Number(mix.duration.toFixed(3)),
      voiceVersion: [...new Set(calls.map(({ files }) => files[0]?.voiceVersion))].join(", "),
      suspect: suspectsIn(calls, mix.spans),
      bytes: (await stat(path)).size,
      sha256,
    };
    await storage.putFile(audio.name, path);
    return { audio, spans: mix.spans };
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
