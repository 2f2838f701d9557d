/** What a job's finished calls are made into. Each function stores its files and describes them. */
import { createHash } from "node:crypto";
import { createReadStream, createWriteStream } from "node:fs";
import { stat } from "node:fs/promises";
import { extname, join } from "node:path";
import { pipeline } from "node:stream/promises";
import { type AudioFormat, LIMITS, Problem } from "@onetake/contracts";
import { type Call, fileStem, type Job, type JobInput, type Snapshot, type StoredFile } from "@onetake/ledger";
import {
  convertAudio,
  inScratch,
  inspectAudio,
  inspectImage,
  joinAudio,
  requireRoom,
  toWebVtt,
  typesetTitle,
} from "@onetake/media";
import type { Storage } from "@onetake/storage";
import pMap from "p-map";
import { nameFile, storeFiles } from "./media-files.ts";

const AUDIO_TYPES = { wav: "audio/wav", mp3: "audio/mpeg" };

/** A join holds its audio three times at 44.1 kHz: decoded as floats, as 16-bit samples, and as the result. */
const SCRATCH_BYTES_PER_SECOND = 44_100 * (4 + 2 + 2);

/** Named by content, so that two workers doing this at once cannot overwrite each other's bytes. */
const stemFor = (job: Job) => (sha256: string) => fileStem(job, "output", sha256);

export async function makeOutputs(storage: Storage, { job, calls }: Snapshot, input: JobInput): Promise<StoredFile[]> {
  const ordered = [...calls.values()].sort((a, b) => a.index - b.index);
  const { format } = job;
  if (format && (job.kind === "dialogue" || job.callCount > 1)) {
    return joinCalls(storage, job, ordered, { format, gapSeconds: Number(input.gapSeconds ?? 0) });
  }
  const outputs = (ordered[0]?.files ?? []).map(async ({ name, voiceVersion }) => {
    const bytes = await storage.read(name);
    if (!bytes) throw new Error("A finished call's file is not in storage. Do all workers share one storage?");
    const made = format
      ? { ...(await inspectAudio(await convertAudio(bytes, format))), voiceVersion }
      : await inspectImage(await typesetTitle(bytes, String(input.title)));
    return nameFile(made, stemFor(job));
  });
  return storeFiles(storage, await Promise.all(outputs));
}

/** The audio goes from file to file, so that an hour of it takes no more memory than a line. */
function joinCalls(
  storage: Storage,
  job: Job,
  calls: Call[],
  { format, gapSeconds }: { format: AudioFormat; gapSeconds: number },
): Promise<StoredFile[]> {
  const parts = calls.flatMap(({ files = [] }) => files);
  const pauses = new Set(calls.map(({ turn }) => turn)).size - 1;
  const seconds = parts.reduce((sum, { duration = 0 }) => sum + duration, pauses * gapSeconds);
  if (seconds > LIMITS.audioSeconds) {
    const limit = `${LIMITS.audioSeconds / 3_600} hours, which is the limit for one file`;
    const remedy = `Submit it in shorter parts, each with basedOn set to ${job.id}, and nothing is bought again`;
    throw new Problem("too_large", `The audio came to over ${limit}. ${remedy}.`);
  }
  return inScratch(async (folder) => {
    await requireRoom(
      folder,
      parts.reduce((sum, { bytes }) => sum + bytes, seconds * SCRATCH_BYTES_PER_SECOND),
    );
    const fetchPart = async (
      { files: [file] = [], turn }: Call,
      at: number,
    ): Promise<{ path: string; pauseAfter: number }> => {
      if (!file) throw new Error(`Call ${at + 1} has no file.`);
      const path = join(folder, `part-${at}${extname(file.name)}`);
      await pipeline(await storage.stream(file.name), createWriteStream(path));
      return { path, pauseAfter: calls[at + 1]?.turn === turn ? 0 : gapSeconds };
    };
    const { path, duration, spans } = await joinAudio({
      parts: await pMap(calls, fetchPart, { concurrency: 8 }),
      format,
      folder,
    });

    const hash = createHash("sha256");
    await pipeline(createReadStream(path), hash);
    const sha256 = hash.digest("hex");
    const versions = new Set(calls.map(({ files }) => files?.[0]?.voiceVersion));
    const name = `${stemFor(job)(sha256)}.${format}`;
    const audio = {
      name,
      mediaType: AUDIO_TYPES[format],
      duration: Number(duration.toFixed(3)),
      voiceVersion: [...versions].join(", "),
      bytes: (await stat(path)).size,
      sha256,
    };
    await storage.putFile(name, path);
    if (job.kind !== "dialogue") return [audio];

    const cues = spans.map((span, at) => {
      const { role = "", order } = calls[at] ?? {};
      return { ...span, speaker: role, text: order?.medium === "tts" ? order.text : "" };
    });
    const subtitles = nameFile(
      { bytes: Buffer.from(toWebVtt(cues)), extension: "vtt", mediaType: "text/vtt" },
      stemFor(job),
    );
    return [audio, ...(await storeFiles(storage, [subtitles]))];
  });
}
