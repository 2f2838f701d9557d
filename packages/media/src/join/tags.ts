/** What a player shows of an MP3, as an ID3 tag. More players read version 2.3 than 2.4. */
import { finishPicture } from "../finish-picture.ts";
import { aigcFrame, id3Frame, id3Tag, word } from "../id3.ts";
import { imageFormatOf } from "../image.ts";
import type { Span } from "./sounds.ts";

export interface Chapter extends Span {
  title: string;
}

const TEXT_FRAMES = {
  title: "TIT2",
  artist: "TPE1",
  album: "TALB",
  track: "TRCK",
  year: "TYER",
  genre: "TCON",
  copyright: "TCOP",
};

export interface Labels {
  tags?: Partial<Record<keyof typeof TEXT_FRAMES | "comment", string | number>>;
  chapters?: Chapter[];
  /** The label that says that a model made it. */
  aigc?: string;
  /** A picture. */
  cover?: Buffer;
}

/** ID3 counts the entries of its table of contents in one byte. */
const MOST_CHAPTERS = 255;
const [LATIN, UTF16] = [Buffer.of(0), Buffer.of(1)];
const FRONT_COVER = 3;
const TOP_LEVEL_AND_ORDERED = 3;
const NO_BYTE_OFFSET = 0xffff_ffff;

const latin = (text: string): Buffer => Buffer.from(`${text}\0`, "latin1");
const wide = (text: string | number): Buffer =>
  Buffer.from(`\ufeff${String(text).replace(/\p{Cc}+/gu, " ")}\0`, "utf16le");

const frame = (id: string, ...fields: Buffer[]): Buffer => id3Frame(id, Buffer.concat(fields));

function chapterFrames(chapters: Chapter[]): Buffer[] {
  const marks = chapters.slice(0, MOST_CHAPTERS).map(({ title, start, end }, at) => {
    const times = [start, at === MOST_CHAPTERS - 1 ? (chapters.at(-1)?.end ?? end) : end];
    const place = [...times.map((seconds) => Math.round(seconds * 1_000)), NO_BYTE_OFFSET, NO_BYTE_OFFSET];
    return frame("CHAP", latin(`ch${at}`), ...place.map(word), frame("TIT2", UTF16, wide(title)));
  });
  const entries = marks.map((_, at) => latin(`ch${at}`));
  const contents = frame("CTOC", latin("toc"), Buffer.of(TOP_LEVEL_AND_ORDERED, marks.length), ...entries);
  return marks.length > 0 ? [contents, ...marks] : [];
}

const isPng = (picture: Buffer): boolean => imageFormatOf(picture)?.extension === "png";

/** Players show only PNG and JPEG. */
export const asCover = async (picture: Buffer): Promise<Buffer> =>
  isPng(picture) ? picture : finishPicture(picture, { format: "jpeg" });

async function coverFrame(given: Buffer): Promise<Buffer> {
  const picture = await asCover(given);
  return frame(
    "APIC",
    LATIN,
    latin(isPng(picture) ? "image/png" : "image/jpeg"),
    Buffer.of(FRONT_COVER),
    latin(""),
    picture,
  );
}

export async function toId3({ tags = {}, chapters = [], aigc, cover }: Labels): Promise<Buffer> {
  const texts = Object.entries(TEXT_FRAMES).flatMap(([name, id]) => {
    const value = tags[name as keyof typeof TEXT_FRAMES] ?? "";
    return value === "" ? [] : frame(id, UTF16, wide(value));
  });
  return id3Tag([
    ...(aigc ? [aigcFrame(aigc)] : []),
    ...texts,
    ...(tags.comment ? [frame("COMM", UTF16, Buffer.from("eng"), wide(""), wide(tags.comment))] : []),
    ...chapterFrames(chapters),
    ...(cover ? [await coverFrame(cover)] : []),
  ]);
}
