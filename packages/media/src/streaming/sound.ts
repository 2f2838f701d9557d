/** Audio that is read as it comes, and never held whole. */
import { BYTES_TO_TELL, isBareSamples } from "../bare-samples.ts";
import { skipFiller } from "../marks.ts";
import { frameAt } from "../mp3-frames.ts";
import { isWav, readWavStart, type SampleShape } from "../wav.ts";

export type Chunks = AsyncIterable<Buffer>;

export type Samples = { encoding: "pcm"; chunks: Chunks } & SampleShape;
export type Sound = Samples | { encoding: "mp3" | "wav"; chunks: Chunks };

/** Past this, a header or a tag is not waited for. */
const LONGEST_HEAD_BYTES = 256 * 1024;

/** What may follow the samples of a WAV that declares no size: another WAV, or tags. */
const MARKS_AFTER_SAMPLES = ["RIFF", "LIST", "id3 ", "ID3 "];

/** Reads until `isEnough` holds of the start, and gives that start with the whole stream, still unread. */
async function peek(chunks: Chunks, isEnough: (head: Buffer) => boolean): Promise<{ head: Buffer; all: Chunks }> {
  const iterator = chunks[Symbol.asyncIterator]();
  let head = Buffer.alloc(0);
  while (head.length < LONGEST_HEAD_BYTES && !isEnough(head)) {
    const next = await iterator.next();
    if (next.done) break;
    head = Buffer.concat([head, next.value]);
  }
  async function* all(): AsyncGenerator<Buffer> {
    try {
      yield head;
      yield* { [Symbol.asyncIterator]: () => iterator };
    } finally {
      await iterator.return?.();
    }
  }
  return { head, all: all() };
}

/** The bytes from `start`, and at most `size` of them. */
export async function* sliced(chunks: Chunks, start: number, size = Infinity): AsyncGenerator<Buffer> {
  let offset = 0;
  for await (const chunk of chunks) {
    const part = chunk.subarray(Math.max(0, start - offset), Math.min(chunk.length, start + size - offset));
    if (part.length > 0) yield part;
    offset += chunk.length;
    if (offset >= start + size) return;
  }
}

/** Stops before anything that may not be samples. The last bytes are always held back, since they may begin a mark. */
async function* surelySamples(chunks: Chunks): AsyncGenerator<Buffer> {
  let held = Buffer.alloc(0);
  for await (const chunk of chunks) {
    const bytes = Buffer.concat([held, chunk]);
    const mark = Math.min(...MARKS_AFTER_SAMPLES.map((each) => bytes.indexOf(each)).filter((at) => at >= 0));
    const end = Math.min(mark, Math.max(0, bytes.length - 4));
    if (end > 0) yield bytes.subarray(0, end);
    if (mark < Infinity) return;
    held = bytes.subarray(end);
  }
}

const startsMp3 = (head: Buffer): boolean => frameAt(head, skipFiller(head, 0)) !== undefined;
const hasSamples = (head: Buffer): boolean => head.length > (readWavStart(head)?.start ?? Infinity);

/**
 * Opens a provider's reply that nothing has checked yet, or gives undefined if it cannot be played so. Samples may stop
 * short of the end, so the rest of them must be taken from the checked file.
 */
export async function openLiveSound(chunks: Chunks, bareSampleRate?: number): Promise<Sound | undefined> {
  const { head, all } = await peek(chunks, (start) =>
    isWav(start) ? hasSamples(start) : bareSampleRate ? start.length >= BYTES_TO_TELL : startsMp3(start),
  );
  if (bareSampleRate && isBareSamples(head))
    return { encoding: "pcm", sampleRate: bareSampleRate, channels: 1, chunks: surelySamples(all) };
  if (!isWav(head)) return startsMp3(head) ? { encoding: "mp3", chunks: all } : undefined;
  const wav = readWavStart(head);
  return wav?.shape && { encoding: "pcm", ...wav.shape, chunks: surelySamples(sliced(all, wav.start, wav.size)) };
}

/** Opens a WAV or an MP3 that has been checked. */
export async function openSound(chunks: Chunks): Promise<Sound> {
  const { head, all } = await peek(chunks, (start) => (isWav(start) ? hasSamples(start) : start.length >= 12));
  if (!isWav(head)) return { encoding: "mp3", chunks: all };
  const wav = readWavStart(head);
  return wav?.shape
    ? { encoding: "pcm", ...wav.shape, chunks: sliced(all, wav.start, wav.size) }
    : { encoding: "wav", chunks: all };
}

export const hasShape = (sound: Sound, { sampleRate, channels }: SampleShape): sound is Samples =>
  sound.encoding === "pcm" && sound.sampleRate === sampleRate && sound.channels === channels;
