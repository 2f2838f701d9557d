/** Makes an MP3 by copying the frames of clips, with silent frames for the pauses. Nothing is encoded here. */
import { createHash } from "node:crypto";
import { type FileHandle, open } from "node:fs/promises";
import { crc32 } from "node:zlib";
import { type Clip, type ClipInFile, shifted } from "./clips.ts";
import { DELAY_SECONDS, FRAME_SECONDS, infoFrame, silenceAfter } from "./frames.ts";
import { type PartSpan, rethrowWithoutPath } from "./join.ts";
import { type Labels, toId3 } from "./tags.ts";

const CHUNK_BYTES = 1024 * 1024;

/** A book has a file for each chapter. */
const MOST_OPEN_FILES = 40;

/** Where each clip is to go, and the times that follow from it. */
export interface Layout {
  items: { silence: Buffer[]; clip: ClipInFile }[];
  frames: number;
  bytes: number;
  spans: PartSpan[];
  duration: number;
}

export interface Spliced {
  bytes: number;
  sha256: string;
  /** As they lie in the new file. */
  clips: Clip[];
}

/** Each clip begins at the frame nearest to its true time, so it is at most 13 ms off, and the errors do not add up. */
export function layOut(clips: (ClipInFile & { pauseBefore: number })[]): Layout {
  const layout: Layout = { items: [], frames: 0, bytes: 0, spans: [], duration: 0 };
  let time = 0;
  for (const { pauseBefore, ...clip } of clips) {
    time += pauseBefore;
    const silence = [];
    for (const first = Math.round((time + DELAY_SECONDS - clip.lead) / FRAME_SECONDS); layout.frames < first;) {
      const frame = silenceAfter(layout.frames++, layout.bytes);
      silence.push(frame);
      layout.bytes += frame.length;
    }
    const start = layout.frames * FRAME_SECONDS + clip.lead - DELAY_SECONDS;
    layout.items.push({ silence, clip });
    for (const span of clip.spans) layout.spans.push(shifted(span, start));
    layout.duration = Math.round((start + clip.seconds) * 1e6) / 1e6;
    layout.frames += clip.frames;
    layout.bytes += clip.bytes;
    time += clip.seconds;
  }
  return layout;
}

/** Writes the file. It rejects if a clip is cut short, or is not what its checksum says. */
export const splice = (layout: Layout, labels: Labels, path: string): Promise<Spliced> =>
  write(layout, labels, path).catch(rethrowWithoutPath);

async function write({ items, frames, bytes, duration }: Layout, labels: Labels, path: string): Promise<Spliced> {
  const head = Buffer.concat([await toId3(labels), infoFrame(frames, bytes, duration)]);
  const [hash, clips, sources] = [createHash("sha256"), [] as Clip[], new Map<string, Source>()];
  const output = await open(path, "w");
  let [waiting, length, flushed] = [[] as Buffer[], 0, 0];
  const add = (chunk: Buffer): void => void (waiting.push(chunk), (length += chunk.length));
  async function flush(atLeast: number): Promise<void> {
    if (length - flushed < atLeast) return;
    const chunk = Buffer.concat(waiting);
    [waiting, flushed] = [[], length];
    hash.update(chunk);
    await output.appendFile(chunk);
  }

  async function closeAll(): Promise<void> {
    await Promise.all([...sources.values()].map(({ file }) => file.close()));
    sources.clear();
  }

  try {
    add(head);
    for (const { silence, clip } of items) {
      silence.forEach(add);
      const { path: from, ...facts } = clip;
      if (!sources.has(from) && sources.size === MOST_OPEN_FILES) await closeAll();
      const source = sources.get(from) ?? { file: await open(from), offset: 0, chunk: Buffer.alloc(0) };
      sources.set(from, source);
      const copy = { ...facts, offset: length, checksum: 0 };
      for (let done = 0; done < clip.bytes; done = length - copy.offset) {
        const chunk = (await readFrom(source, clip.offset + done)).subarray(0, clip.bytes - done);
        copy.checksum = crc32(chunk, copy.checksum);
        add(chunk);
        await flush(CHUNK_BYTES);
      }
      if (copy.checksum !== (clip.checksum ?? copy.checksum))
        throw new Error("A clip has changed since it was encoded.");
      clips.push(copy);
    }
    await flush(0);
  } finally {
    await Promise.all([output.close(), closeAll()]);
  }
  return { bytes: length, sha256: hash.digest("hex"), clips };
}

/** A file with the chunk of it that was read last, since most clips follow the one before. */
interface Source {
  file: FileHandle;
  offset: number;
  chunk: Buffer;
}

async function readFrom(source: Source, offset: number): Promise<Buffer> {
  if (offset < source.offset || offset >= source.offset + source.chunk.length) {
    const { buffer, bytesRead } = await source.file.read(Buffer.allocUnsafe(CHUNK_BYTES / 4), { position: offset });
    if (bytesRead === 0) throw new Error("A clip is cut short.");
    Object.assign(source, { offset, chunk: buffer.subarray(0, bytesRead) });
  }
  return source.chunk.subarray(offset - source.offset);
}
