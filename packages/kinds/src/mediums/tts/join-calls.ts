import { createHash } from "node:crypto";
import { createReadStream, createWriteStream } from "node:fs";
import { stat } from "node:fs/promises";
import { extname, join } from "node:path";
import { pipeline } from "node:stream/promises";
import { type AudioFormat, LIMITS, type PlannedCall, Problem, type StoredFile } from "@onetake/contracts";
import { inScratch, joinAudio, requireRoom } from "@onetake/media";
import pMap from "p-map";
import type { FinishedCall, OutputPlace } from "../../kind.ts";

const AUDIO_TYPES = { wav: "audio/wav", mp3: "audio/mpeg" };

/** A join holds its audio three times at 44.1 kHz: decoded as floats, as 16-bit samples, and as the result. */
const SCRATCH_BYTES_PER_SECOND = 44_100 * (4 + 2 + 2);

export const AUDIO_LIMIT = `${LIMITS.audioSeconds / 3_600} hours`;

export const countPauses = (calls: PlannedCall[]): number => new Set(calls.map(({ turn }) => turn)).size - 1;

/** How long the joined audio lasts, as far as the calls have their files. */
export const knownSeconds = (calls: PlannedCall[], gapSeconds: number): number =>
  calls.reduce(
    (sum, { files, tempo = 1 }) => sum + (files?.[0]?.duration ?? 0) / tempo,
    countPauses(calls) * gapSeconds,
  );

/**
 * Stores the calls as one file, with a pause between turns, and says where each call lies in it. The audio goes from
 * file to file, so that an hour of it takes no more memory than a line.
 */
export function joinCalls(
  calls: FinishedCall[],
  { format, gapSeconds }: { format: AudioFormat; gapSeconds: number },
  { storage, stemFor }: OutputPlace,
): Promise<{ audio: StoredFile; spans: { start: number; end: number }[] }> {
  const seconds = knownSeconds(calls, gapSeconds);
  if (seconds > LIMITS.audioSeconds) {
    const cuts = cutsFor(calls, gapSeconds).join(", and before ");
    const remedy = `Cut the text before ${cuts}. Submit each part with basedOn set to this job, and nothing is bought again`;
    throw new Problem(
      "too_large",
      `The audio came to over ${AUDIO_LIMIT}, which is the limit for one file. ${remedy}.`,
    );
  }
  return inScratch(async (folder) => {
    const partBytes = calls.flatMap(({ files }) => files).reduce((sum, { bytes }) => sum + bytes, 0);
    await requireRoom(folder, partBytes + seconds * SCRATCH_BYTES_PER_SECOND);
    const fetchPart = async (
      { files: [file], turn, tempo }: FinishedCall,
      at: number,
    ): Promise<{ path: string; pauseAfter: number; tempo?: number }> => {
      if (!file) throw new Error(`Call ${at + 1} has no file.`);
      const path = join(folder, `part-${at}${extname(file.name)}`);
      await pipeline(await storage.stream(file.name), createWriteStream(path));
      return { path, tempo, pauseAfter: calls[at + 1]?.turn === turn ? 0 : gapSeconds };
    };
    const parts = await pMap(calls, fetchPart, { concurrency: 8 });
    const { path, duration, spans } = await joinAudio({ parts, format, folder });

    const hash = createHash("sha256");
    await pipeline(createReadStream(path), hash);
    const sha256 = hash.digest("hex");
    const audio = {
      name: `${stemFor(sha256)}.${format}`,
      mediaType: AUDIO_TYPES[format],
      duration: Number(duration.toFixed(3)),
      voiceVersion: [...new Set(calls.map(({ files }) => files[0]?.voiceVersion))].join(", "),
      bytes: (await stat(path)).size,
      sha256,
    };
    await storage.putFile(audio.name, path);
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
