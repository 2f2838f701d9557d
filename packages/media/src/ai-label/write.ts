/** Writes a label into a whole file, and leaves its pixels or its samples as they are. */
import { appendFile, open, stat } from "node:fs/promises";
import { crc32 } from "node:zlib";
import sharp, { type Metadata } from "sharp";
import { aigcFrame, id3Tag } from "../id3.ts";
import { imageFormatOf } from "../image.ts";
import { hasMark, tagEnd } from "../marks.ts";
import { asMarkup } from "../title-font.ts";
import { isWav } from "../wav.ts";
import { type AiLabel, hasC2pa, isOurs, labelFor, labelIn, type Labelling } from "./label.ts";

const u32 = (value: number, order: "BE" | "LE"): Buffer => {
  const bytes = Buffer.alloc(4);
  bytes[`writeUInt32${order}`](value);
  return bytes;
};
const latin = (text: string): Buffer => Buffer.from(text, "latin1");

const EMPTY_XMP =
  '<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"></rdf:RDF></x:xmpmeta>';

/** What the file's XMP says already is kept, unless there is no room for it in a JPEG's one segment. */
function xmpWith({ aigc, sourceType }: AiLabel, given = ""): Buffer {
  const xmp = given.includes("</rdf:RDF>") && Buffer.byteLength(given) < 40_000 ? given : EMPTY_XMP;
  const fields = [
    aigc && `<TC260:AIGC>${asMarkup(aigc)}</TC260:AIGC>`,
    sourceType &&
      !xmp.includes("DigitalSourceType") &&
      `<Iptc4xmpExt:DigitalSourceType>http://cv.iptc.org/newscodes/digitalsourcetype/${sourceType}</Iptc4xmpExt:DigitalSourceType>`,
  ];
  const spaces =
    'xmlns:TC260="http://www.tc260.org.cn/ns/AIGC/1.0/" xmlns:Iptc4xmpExt="http://iptc.org/std/Iptc4xmpExt/2008-02-29/"';
  return Buffer.from(
    xmp.replace(
      "</rdf:RDF>",
      (end) => `<rdf:Description rdf:about="" ${spaces}>${fields.filter(Boolean).join("")}</rdf:Description>${end}`,
    ),
  );
}

/** Cuts a container into its chunks from `start` on, for as long as `lengthAt` gives a length. The last one is the rest. */
function chunksOf(bytes: Buffer, start: number, lengthAt: (at: number) => number | false): Buffer[] {
  const chunks = [];
  let at = start;
  for (let length; at + 8 <= bytes.length && (length = lengthAt(at)); at += length)
    chunks.push(bytes.subarray(at, at + length));
  return [...chunks, bytes.subarray(at)];
}

const PNG_XMP = "XML:com.adobe.xmp\0";

function intoPng(png: Buffer, xmp: Buffer): Buffer[] {
  const [header, ...rest] = chunksOf(png, 8, (at) => png.readUInt32BE(at) + 12).filter(
    (chunk) => !hasMark(chunk, 8, PNG_XMP),
  );
  const body = Buffer.concat([latin(`iTXt${PNG_XMP}\0\0\0\0`), xmp]);
  return [png.subarray(0, 8), header as Buffer, u32(body.length - 4, "BE"), body, u32(crc32(body), "BE"), ...rest];
}

const JPEG_XMP = "http://ns.adobe.com/xap/1.0/\0";

/** It goes after the other application segments, since JFIF and Exif must come first. */
function intoJpeg(jpeg: Buffer, xmp: Buffer): Buffer[] {
  const segments = chunksOf(jpeg, 2, (at) => jpeg.readUInt16BE(at) >> 4 === 0xffe && jpeg.readUInt16BE(at + 2) + 2);
  const own = [latin("\xff\xe1"), u32(2 + JPEG_XMP.length + xmp.length, "BE").subarray(2), latin(JPEG_XMP), xmp];
  return [
    jpeg.subarray(0, 2),
    ...segments.slice(0, -1).filter((each) => !hasMark(each, 4, JPEG_XMP)),
    ...own,
    ...segments.slice(-1),
  ];
}

const riffChunk = (name: string, body: Buffer): Buffer =>
  Buffer.concat([latin(name), u32(body.length, "LE"), body, Buffer.alloc(body.length % 2)]);

const WEBP_FLAGS = { xmp: 0x04, alpha: 0x10 };

function intoWebp(webp: Buffer, xmp: Buffer, { width, height, hasAlpha }: Metadata): Buffer[] {
  const chunks = chunksOf(webp, 12, (at) => 8 + 2 * Math.ceil(webp.readUInt32LE(at + 4) / 2)).slice(0, -1);
  const flags = (hasMark(webp, 12, "VP8X") ? webp.readUInt8(20) : hasAlpha ? WEBP_FLAGS.alpha : 0) | WEBP_FLAGS.xmp;
  const header = Buffer.concat([
    u32(flags, "LE"),
    ...[width, height].map((edge) => u32(edge - 1, "LE").subarray(0, 3)),
  ]);
  const kept = chunks.filter((chunk) => !hasMark(chunk, 0, "VP8X") && !hasMark(chunk, 0, "XMP "));
  return [
    riffChunk("RIFF", Buffer.concat([latin("WEBP"), riffChunk("VP8X", header), ...kept, riffChunk("XMP ", xmp)])),
  ];
}

/** It goes after the samples, since simple players take a WAV's header to have a fixed length. */
const wavTail = (length: number, aigc: string): Buffer =>
  Buffer.concat([Buffer.alloc(length % 2), riffChunk("AIGC", Buffer.from(aigc))]);

/** It takes the place of one that we have written earlier, here and in an MP3. */
function intoWav(given: Buffer, aigc: string): Buffer[] {
  const last = given.lastIndexOf("AIGC");
  const isEarlier =
    last > 0 && last + 8 < given.length && [0, 1].includes(given.length - last - 8 - given.readUInt32LE(last + 4));
  const wav = isEarlier ? given.subarray(0, last) : given;
  const tail = wavTail(wav.length, aigc);
  return [wav.subarray(0, 4), u32(wav.length + tail.length - 8, "LE"), wav.subarray(8), tail];
}

export async function labelWavFile(path: string, aigc: string): Promise<void> {
  await appendFile(path, wavTail((await stat(path)).size, aigc));
  const file = await open(path, "r+");
  await file.write(u32((await file.stat()).size - 8, "LE"), 0, 4, 4).finally(() => file.close());
}

/** The frames of a tag that is there stay, unless it is of a kind that cannot simply be added to. */
function intoMp3(mp3: Buffer, aigc: string): Buffer[] {
  const start = hasMark(mp3, 0, "ID3") ? (tagEnd(mp3, 0) ?? 0) : 0;
  const isSimple = hasMark(mp3, 0, "ID3\x03\0\0") || hasMark(mp3, 0, "ID3\x04\0\0");
  const version = isSimple ? mp3.readUInt8(3) : 3;
  const isFirst = mp3.subarray(20, 33).equals(aigcFrame("").subarray(10, 23));
  const earlier = isFirst
    ? mp3.subarray(14, 18).reduce((size, byte) => size * (version === 4 ? 128 : 256) + byte) + 10
    : 0;
  const kept = mp3.subarray(isSimple ? 10 + earlier : start, start);
  return [id3Tag([aigcFrame(aigc, version), kept], version), mp3.subarray(start)];
}

export async function withLabel(bytes: Buffer, label: AiLabel): Promise<Buffer> {
  const { extension } = imageFormatOf(bytes) ?? {};
  if (!extension) return label.aigc ? Buffer.concat((isWav(bytes) ? intoWav : intoMp3)(bytes, label.aigc)) : bytes;
  if (!(label.aigc ?? label.sourceType)) return bytes;
  const metadata = await sharp(bytes).metadata();
  const xmp = xmpWith(label, metadata.xmp?.toString());
  return Buffer.concat(
    extension === "png"
      ? intoPng(bytes, xmp)
      : extension === "jpg"
        ? intoJpeg(bytes, xmp)
        : intoWebp(bytes, xmp, metadata),
  );
}

/** Gives `made` the label that is due to it, which was made of `source`. A file that only passes through is labelled only for a `producer`. */
export async function labelled(made: Buffer, source: Buffer, labelling: Labelling = {}): Promise<Buffer> {
  if (made === source && (!labelling.producer || hasC2pa(source))) return made;
  const { aigc } = await labelIn(made);
  const isToName = aigc && isOurs(aigc) && labelling.producer && !imageFormatOf(made);
  return aigc && !isToName ? made : withLabel(made, await labelFor([source], labelling));
}
