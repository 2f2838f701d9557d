/** The ways in which a JSON reply gives its files. Servers put any of them in a field that is meant for another. */
import type { Accepted, Delivered } from "../adapter.ts";

const DATA_URI = /^\s*data:([^,]{0,200}),/i;
const WEB_LINK = /^\s*https?:\/\//i;

/** How PNG, JPEG, WAV or WebP, tagged MP3, Ogg and FLAC begin in base64. A JPEG's could pass for a path. */
const BASE64_MEDIA = /^\s*(iVBORw0KGg|[/_]9j[/_]|UklGR|SUQz|T2dnUw|ZkxhQw)/;

/** More than a server that encodes 1 kB at a time would make of the largest reply. */
const MAX_PIECES = 100_000;

export const isDataUri = (text: string): boolean => DATA_URI.test(text);

/** Whether the text is the file itself, though it stands where a link was expected. */
export const isInline = (text: string): boolean => isDataUri(text) || BASE64_MEDIA.test(text);

export const isWebLink = (text: string): boolean => WEB_LINK.test(text);

/** A link, or a file as base64 or a `data:` URI. */
export type Entry = { link: string } | { inline: string };

export const fromLinkField = (text: string): Entry => (isInline(text) ? { inline: text } : { link: text });
export const fromBase64Field = (text: string): Entry => (isWebLink(text) ? { link: text } : { inline: text });

/** Takes the first `wanted` files, and decodes none of the rest. Links alone are a checkpoint, to be downloaded. */
export function resultOf(
  entries: Entry[],
  { wanted, taskId, ...facts }: { wanted: number; taskId?: string; traceId?: string; billedUnits?: number },
): Delivered | Accepted {
  const taken = entries.slice(0, wanted);
  const urls = taken.flatMap((entry) => ("link" in entry ? [entry.link] : []));
  const files = taken.flatMap((entry) => ("inline" in entry ? [decodeInline(entry.inline)] : []));
  if (files.length > 0) return { kind: "delivered", files, ...facts, ...(urls.length > 0 && { urls }) };
  const { traceId, billedUnits } = facts;
  return { kind: "accepted", checkpoint: { taskId, urls, billedUnits }, waitMs: 0, traceId };
}

/** Whatever is not base64 comes out as bytes that the check of the file refuses. */
export function decodeInline(text: string): Buffer {
  const [opening = "", type] = DATA_URI.exec(text) ?? [];
  const payload = text.slice(opening.length).replace(/%([\da-f]{2})/gi, (_, hex: string) => {
    return String.fromCharCode(parseInt(hex, 16));
  });
  // Some servers leave the word "base64" out.
  if (type !== undefined && !/;\s*base64\s*$/i.test(type) && !BASE64_MEDIA.test(payload)) {
    return Buffer.from(payload, "latin1");
  }
  // Node skips line breaks and takes either alphabet, but stops at the padding that ends each piece of a stream.
  const pieces = payload.replace(/\\[nr]/g, "").split(/=[=\s]*/, MAX_PIECES);
  return Buffer.concat(pieces.map((piece) => Buffer.from(piece, "base64")));
}
