import { BrokenMediaError } from "./broken-media.ts";

const ID3V2_HEADER_BYTES = 10;
export const ID3V1_BYTES = 128;
export const APE_FOOTER_BYTES = 32;
const LONGEST_CLOSING_TEXT = 1_024;

/** Whether a format's fixed mark, such as "RIFF", stands at this offset. False past either end. */
export function hasMark(bytes: Buffer, offset: number, mark: string): boolean {
  if (offset < 0) return false;
  for (let at = 0; at < mark.length; at++) if (bytes[offset + at] !== mark.charCodeAt(at)) return false;
  return true;
}

/** Whether the bytes from this offset to the end are the first few of a mark, as when a file is cut inside it. */
export function endsInsideMark(bytes: Buffer, offset: number, mark: string): boolean {
  const left = bytes.length - offset;
  return left > 0 && left <= mark.length && hasMark(bytes, offset, mark.slice(0, left));
}

/** Where the ID3 or APE tag that begins here ends, which is past the end if it is cut. Undefined if none begins here. */
export function tagEnd(bytes: Buffer, offset: number): number | undefined {
  if (hasMark(bytes, offset, "TAG")) return offset + ID3V1_BYTES;
  if (hasMark(bytes, offset, "APETAGEX")) {
    if (offset + APE_FOOTER_BYTES > bytes.length) return Infinity;
    const isHeader = (bytes.readUInt32LE(offset + 20) & (1 << 29)) !== 0;
    return offset + APE_FOOTER_BYTES + (isHeader ? bytes.readUInt32LE(offset + 12) : 0);
  }
  if (!hasMark(bytes, offset, "ID3")) return undefined;
  if (offset + ID3V2_HEADER_BYTES > bytes.length) return Infinity;
  const size = [6, 7, 8, 9].reduce((sum, at) => sum * 128 + bytes.readUInt8(offset + at), 0);
  const hasFooter = (bytes.readUInt8(offset + 5) & 0x10) !== 0;
  return offset + size + ID3V2_HEADER_BYTES * (hasFooter ? 2 : 1);
}

const isBlank = (byte?: number): boolean => byte === 0 || byte === 0x0a || byte === 0x0d || byte === 0x20;

/** Steps over the zeros and line ends that servers and taggers leave around a file. */
export function skipBlanks(bytes: Buffer, offset: number): number {
  while (offset < bytes.length && isBlank(bytes[offset])) offset++;
  return offset;
}

/** Steps over blanks and tags. The result is past the end if a tag is cut. */
export function skipFiller(bytes: Buffer, offset: number): number {
  for (;;) {
    offset = skipBlanks(bytes, offset);
    const end = tagEnd(bytes, offset);
    if (end === undefined) return offset;
    offset = end;
  }
}

/** Whether what follows a whole file is text. Throws if it is a streaming server's word that it could not go on. */
export function isClosingText(rest: Buffer): boolean {
  const text = rest.toString("utf8", 0, LONGEST_CLOSING_TEXT);
  // The last character is left out, since it may have been cut in two.
  if (/[^\P{Cc}\s]|\ufffd/u.test(text.slice(0, -1))) return false;
  if (/error|exception|traceback|<html/i.test(text)) {
    throw new BrokenMediaError("The audio is cut off: an error message follows it.");
  }
  return rest.length <= LONGEST_CLOSING_TEXT;
}
