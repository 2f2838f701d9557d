/**
 * The boxes of an M4B, as ISO 14496-12 and QuickTime's chapter track define them. They are written here because ffmpeg
 * keeps a record of each frame in memory until the file ends, which is 9 MB for each hour of a book.
 */
import type { Chapter, Labels } from "./tags.ts";

/** Bytes, or a file whose bytes are copied into place. */
export type Piece = Buffer | { path: string; length: number };

export const AAC = { rate: 44_100, frameSamples: 1_024, bitRate: 64_000, framesPerChunk: 1_024 };

export interface Audio {
  frames: number;
  /** The frames without their headers, and the size of each as four bytes. */
  data: Piece;
  sizes: Piece;
  /** Where each chunk begins in `data`. */
  chunks: number[];
}

const lengthOf = (pieces: Piece[]): number => pieces.reduce((sum, { length }) => sum + length, 0);
const u16 = (...values: number[]): Buffer => Buffer.from(Uint16Array.from(values).buffer).swap16();
const u32 = (values: number[] | number): Buffer => Buffer.from(Uint32Array.from([values].flat()).buffer).swap32();
const u64 = (value: number): Buffer => u32([Math.floor(value / 2 ** 32), value % 2 ** 32]);
const zeros = (count: number): Buffer => Buffer.alloc(count);
const latin = (text: string): Buffer => Buffer.from(text, "latin1");

function box(type: string, ...content: (Piece | Piece[])[]): Piece[] {
  const pieces = content.flat();
  return [u32(8 + lengthOf(pieces)), latin(type), ...pieces];
}

const table = (type: string, rows: number[][]): Piece[] => box(type, zeros(4), u32(rows.length), u32(rows.flat()));
const handler = (type: string, maker = "\0\0\0\0"): Piece[] => box("hdlr", zeros(8), latin(type + maker), zeros(9));

const MATRIX = u32([0x1_0000, 0, 0, 0, 0x1_0000, 0, 0, 0, 0x4000_0000]);
const UNDETERMINED_LANGUAGE = 0x55c4;
const [AUDIO_TRACK, CHAPTER_TRACK] = [1, 2];

function track(
  id: number,
  ms: number,
  media: { type: string; rate: number; units: number; header: Piece[] },
  tables: Piece[][],
): Piece[] {
  const isAudio = id === AUDIO_TRACK;
  const isLong = media.units >= 2 ** 31;
  const times = isLong
    ? [u32(1 << 24), zeros(16), u32(media.rate), u64(media.units)]
    : [zeros(12), u32([media.rate, media.units])];
  return box(
    "trak",
    // The chapters' track is not enabled, or a player would show its text.
    box("tkhd", u32([isAudio ? 3 : 2, 0, 0, id, 0, ms]), zeros(12), u16(isAudio ? 0x100 : 0, 0), MATRIX, zeros(8)),
    isAudio ? box("tref", box("chap", u32(CHAPTER_TRACK))) : [],
    box(
      "mdia",
      box("mdhd", times, u16(UNDETERMINED_LANGUAGE, 0)),
      handler(media.type),
      box("minf", media.header, box("dinf", box("dref", u32([0, 1]), box("url ", u32(1)))), box("stbl", ...tables)),
    ),
  );
}

function audioTrack({ frames, sizes, chunks }: Audio, ms: number, offset: number): Piece[] {
  const { rate, frameSamples, bitRate, framesPerChunk } = AAC;
  const descriptor = (tag: number, ...content: Buffer[]): Buffer =>
    Buffer.concat([Buffer.of(tag, lengthOf(content)), ...content]);
  // AAC of low complexity, at 44.1 kHz, in one channel.
  const decoder = descriptor(4, Buffer.of(0x40, 0x15, 0, 3, 0), u32([bitRate, bitRate]), descriptor(5, u16(0x1208)));
  const esds = box("esds", zeros(4), descriptor(3, u16(AUDIO_TRACK), zeros(1), decoder, descriptor(6, Buffer.of(2))));
  const inLastChunk = frames - (chunks.length - 1) * framesPerChunk;
  const runs = [
    [1, framesPerChunk, 1],
    [chunks.length, inLastChunk, 1],
  ].slice(chunks.length > 1 ? 0 : 1);
  return track(AUDIO_TRACK, ms, { type: "soun", rate, units: frames * frameSamples, header: box("smhd", zeros(8)) }, [
    box("stsd", u32([0, 1]), box("mp4a", zeros(6), u16(1), zeros(8), u16(1, 16, 0, 0, rate, 0), esds)),
    table("stts", [[frames, frameSamples]]),
    table("stsc", runs),
    box("stsz", u32([0, 0, frames]), sizes),
    table(
      "stco",
      chunks.map((start) => [offset + start]),
    ),
  ]);
}

function chapterSample({ title }: Chapter): Buffer {
  const text = Buffer.from(title);
  // The box after the text says that it is UTF-8.
  return Buffer.concat([u16(text.length), text, ...(box("encd", u32(0x100)) as Buffer[])]);
}

function chapterTrack(chapters: Chapter[], samples: Buffer[], ms: number, offset: number): Piece[] {
  const starts = chapters.map(({ start }) => Math.round(start * 1_000));
  const header = box("gmhd", box("gmin", zeros(4), u16(0x40, 0x8000, 0x8000, 0x8000, 0, 0)), box("text", MATRIX));
  const plainText = [zeros(6), u16(1), u32(1), zeros(18), u16(1), zeros(6), ...box("ftab", u16(1, 1), zeros(1))];
  let next = offset;
  return track(CHAPTER_TRACK, ms, { type: "text", rate: 1_000, units: ms, header }, [
    box("stsd", u32([0, 1]), box("text", plainText)),
    table(
      "stts",
      starts.map((start, at) => [1, (starts[at + 1] ?? ms) - start]),
    ),
    table("stsc", [[1, 1, 1]]),
    box("stsz", u32([0, 0, samples.length]), u32(samples.map(({ length }) => length))),
    table(
      "stco",
      samples.map(({ length }) => [(next += length) - length]),
    ),
  ]);
}

const TEXT_TAGS = {
  title: ["©nam"],
  artist: ["©ART", "aART"],
  album: ["©alb"],
  genre: ["©gen"],
  year: ["©day"],
  copyright: ["cprt"],
  comment: ["©cmt"],
};
const DATA = { text: 1, jpeg: 13, png: 14, integer: 21 };
const AUDIOBOOK = 2;

function itemList({ tags = {}, aigc, cover }: Labels): Piece[] {
  const item = (name: string, type: number, value: Buffer): Piece[] => box(name, box("data", u32([type, 0]), value));
  const texts = Object.entries(TEXT_TAGS).flatMap(([tag, names]) => {
    const value = tags[tag as keyof typeof TEXT_TAGS];
    return value ? names.map((name) => item(name, DATA.text, Buffer.from(String(value)))) : [];
  });
  const picture = cover ? item("covr", cover[0] === 0xff ? DATA.jpeg : DATA.png, cover) : [];
  const named = [box("mean", zeros(4), latin("com.apple.iTunes")), box("name", zeros(4), latin("AIGC"))];
  const label = aigc ? box("----", ...named, box("data", u32([DATA.text, 0]), Buffer.from(aigc))) : [];
  return box("ilst", label, ...texts, item("stik", DATA.integer, Buffer.of(AUDIOBOOK)), picture);
}

/** The index comes first, so that a player can begin before it has the whole file. The cover is a PNG or a JPEG. */
export function m4bOf(audio: Audio, labels: Labels & { chapters: Chapter[] }): Piece[] {
  const ms = Math.round((1_000 * audio.frames * AAC.frameSamples) / AAC.rate);
  const samples = labels.chapters.map(chapterSample);
  const head = (offset: number): Piece[] => [
    ...box("ftyp", latin("M4B "), u32(0), latin("M4B M4A mp42isom")),
    ...box(
      "moov",
      box("mvhd", u32([0, 0, 0, 1_000, ms, 0x1_0000, 0x100_0000, 0, 0]), MATRIX, zeros(24), u32(CHAPTER_TRACK + 1)),
      audioTrack(audio, ms, offset + lengthOf(samples)),
      chapterTrack(labels.chapters, samples, ms, offset),
      box("udta", box("meta", zeros(4), handler("mdir", "appl"), itemList(labels))),
    ),
  ];
  // The head's length does not depend on the offsets that it holds.
  return [...head(lengthOf(head(0)) + 8), ...box("mdat", samples, audio.data)];
}
