import type { StoredFile, StreamFormat } from "@onetake/contracts";
import { KINDS } from "@onetake/kinds";
import { type Call, recipeOf } from "@onetake/ledger";
import { concatenate, encodeSound, needsEncoder, type NextSound, withTempo } from "@onetake/media";
import { firstAudioOf, storedSound } from "../operations/streams/call-sound.ts";
import type { JobFollower } from "../operations/streams/job-follower.ts";
import { sendChunks } from "./chunks.ts";
import { sendFile } from "./files.ts";
import type { Response } from "./messages.ts";

const MEDIA_TYPES: Record<StreamFormat, string> = {
  mp3: "audio/mpeg",
  opus: "audio/ogg",
  aac: "audio/aac",
  flac: "audio/flac",
  wav: "audio/wav",
  pcm: "audio/pcm",
};

/** A stored output that is as it was asked for, or chunks that end only if the job succeeds, and throw if it cannot. */
export type Playing = { mediaType: string; mayEncode?: boolean } & (
  { file: StoredFile } | { file?: undefined; chunks: AsyncIterable<Buffer> }
);

/** Resolves once the job has some audio. Throws JobStopped if it gives none now. */
export async function playJob(follower: JobFollower, format: StreamFormat): Promise<Playing> {
  const mediaType = MEDIA_TYPES[format];
  const first = follower.job.status === "Succeeded" ? undefined : await firstAudioOf(follower, 0);
  // Only now is this settled, since a job with no audio yet may move to its fallback.
  const { callCount } = follower.job;
  // A lone call that is done has little left to wait for, and its output has a length that a player can show.
  if (!first || (callCount === 1 && !first.live)) {
    const [file] = await follower.outputs();
    if (file?.mediaType === mediaType) return { mediaType, file };
    const sound = await storedSound(follower, file);
    return { mediaType, chunks: encodeSound(sound, format), mayEncode: needsEncoder(sound, format) };
  }

  const opening = withTempo(first.live ?? (await storedSound(follower, first.call.files?.[0])), first.call.tempo);
  const whole = callCount === 1 ? opening : concatenate(opening, soundsAfter(follower, first.call));
  async function* chunks(): AsyncGenerator<Buffer> {
    yield* encodeSound(whole, format);
    await follower.outputs();
  }
  const mayEncode = callCount > 1 || first.call.tempo !== undefined || needsEncoder(whole, format);
  return { mediaType, chunks: chunks(), mayEncode };
}

async function* soundsAfter(follower: JobFollower, first: Call): AsyncGenerator<NextSound> {
  const { job, context } = follower;
  const input = (await context.ledger.jobs.get(job.id))?.input;
  const kind = KINDS[job.kind];
  const gapSeconds = kind.gapSeconds?.(kind.recipe.parse(recipeOf(job, input ?? {}))) ?? 0;
  let { turn } = first;
  for (let index = 1; index < job.callCount; index++) {
    const { call, live } = await firstAudioOf(follower, index);
    const sound = live ?? (await storedSound(follower, call.files?.[0]));
    yield { sound, tempo: call.tempo, pause: (call.pauseBefore ?? 0) + (call.turn === turn ? 0 : gapSeconds) };
    turn = call.turn;
  }
}

/** `asEvents` makes an event stream of the audio. */
export function sendPlaying(
  { context, job, signal }: JobFollower,
  response: Response,
  playing: Playing,
  asEvents?: (audio: AsyncIterable<Buffer>) => AsyncIterable<string>,
): Promise<void> {
  const { storage, limits } = context;
  if (playing.file && !asEvents)
    return sendFile(storage, playing.file.name, response.setHeader("Content-Type", playing.mediaType));
  const send = async (): Promise<void> => {
    const audio: AsyncIterable<Buffer> = playing.file ? await storage.stream(playing.file.name) : playing.chunks;
    await sendChunks(response, asEvents ? "text/event-stream" : playing.mediaType, asEvents?.(audio) ?? audio, signal);
  };
  return playing.mayEncode ? limits.encoders.run(job.tenant, send, signal) : send();
}
