/** A reply as a file: a line of JSON with its status and headers, and then its body, untouched. */
import { DoubtCause, parseJson } from "@onetake/contracts";
import { isCompressed } from "@onetake/net";
import { z } from "zod";
import type { RawReply } from "./adapter.ts";
import { isEventStream } from "./http/events.ts";
import { isOversized, mayBeJson } from "./http/vendor-api.ts";

/** JSON of this length is parsed, and its hex or base64 decoded, in about a millisecond. */
const LIGHT_JSON_BYTES = 256 * 1024;

/** Microi sends its next token in a reply's header. */
const SECRET_HEADERS = /authorization|cookie|key|token/;

const Head = z.object({
  status: z.int(),
  headers: z.record(z.string(), z.string()),
  cut: z.object({ reason: z.string(), cause: DoubtCause }).optional(),
});

/** Whether it must be decompressed before it can be read. One that was cut off on its way cannot be. */
export const isPacked = (reply: RawReply): boolean => isCompressed(reply) && (!reply.cut || isOversized(reply));

/** Whether reading it would keep a process busy, or take much memory, so that it is to be stored first. */
export function isHeavy(reply: RawReply): boolean {
  const { status, body, cut } = reply;
  if (isPacked(reply)) return true;
  return (
    status < 300 &&
    (!cut || isOversized(reply)) &&
    body.length > LIGHT_JSON_BYTES &&
    (mayBeJson(body) || isEventStream(body))
  );
}

export function encodeReply({ status, headers, cut, body }: RawReply): Buffer {
  const shown = Object.fromEntries(Object.entries(headers).filter(([name]) => !SECRET_HEADERS.test(name)));
  return Buffer.concat([Buffer.from(`${JSON.stringify({ status, headers: shown, cut })}\n`), body]);
}

/** Undefined for a file that is damaged. */
export function decodeReply(file: Buffer): RawReply | undefined {
  const end = file.indexOf("\n");
  const head = Head.safeParse(parseJson(file.toString("utf8", 0, end))).data;
  return head && { ...head, body: file.subarray(end + 1) };
}
