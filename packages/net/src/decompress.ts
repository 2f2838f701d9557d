import type { Transform } from "node:stream";
import zlib from "node:zlib";
import type { HttpReply } from "./exchange.ts";

/** A proxy may compress what was compressed already, but nothing honest goes deeper than this. */
const MAX_LAYERS = 3;
const CHUNKS = { chunkSize: 256 * 1024 };

export interface Decompressed extends HttpReply {
  /** Why the body is only the start of what was sent, if it is. */
  fault?: string;
}

const isGzip = (body: Buffer): boolean => body[0] === 0x1f && body[1] === 0x8b && body[2] === 8;
const isZlib = (body: Buffer): boolean =>
  body.length > 1 && (body.readUInt16BE(0) & 0x0f00) === 0x0800 && body.readUInt16BE(0) % 31 === 0;

/** gzip is known by its mark alone, since proxies both drop its header and leave it on what they have unpacked. */
const declaredCodings = ({ headers }: HttpReply): string[] =>
  (headers["content-encoding"] ?? "")
    .toLowerCase()
    .split(",")
    .map((coding) => coding.trim())
    .filter((coding) => ["deflate", "br", "zstd"].includes(coding));

export const isCompressed = (reply: HttpReply): boolean =>
  reply.body.length > 0 && (isGzip(reply.body) || declaredCodings(reply).length > 0);

/** Undoes a reply's compression, off the main thread, and stops at `maxBytes`. It never rejects. */
export async function decompress(reply: HttpReply, maxBytes: number): Promise<Decompressed> {
  if (!isCompressed(reply)) return reply;
  const codings = declaredCodings(reply);
  const headers = { ...reply.headers };
  delete headers["content-encoding"];
  let layer: { body: Buffer; fault?: string } = { body: reply.body };
  for (let layers = 0; !layer.fault; layers++) {
    const coding = isGzip(layer.body) ? "gzip" : codings.pop();
    if (!coding) break;
    const decoder = layers < MAX_LAYERS ? decoderFor(coding, layer.body) : `it is compressed over ${MAX_LAYERS} times`;
    layer =
      typeof decoder === "string"
        ? { body: Buffer.alloc(0), fault: decoder }
        : await readUpTo(decoder.end(layer.body), maxBytes);
  }
  return { status: reply.status, headers, ...layer };
}

/** Or why there is none. */
function decoderFor(coding: string, body: Buffer): Transform | string {
  if (coding === "gzip") return zlib.createGunzip(CHUNKS);
  // Servers differ on whether "deflate" has zlib's wrapping.
  if (coding === "deflate") return isZlib(body) ? zlib.createInflate(CHUNKS) : zlib.createInflateRaw(CHUNKS);
  if (coding === "br") return zlib.createBrotliDecompress(CHUNKS);
  const { createZstdDecompress } = zlib as { createZstdDecompress?: (options: object) => Transform };
  return createZstdDecompress?.(CHUNKS) ?? "it is compressed with zstd, which needs Node 22.15 or later";
}

async function readUpTo(decoder: Transform, maxBytes: number): Promise<{ body: Buffer; fault?: string }> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  try {
    for await (const chunk of decoder as AsyncIterable<Buffer>) {
      chunks.push(chunk);
      bytes += chunk.length;
      if (bytes > maxBytes) {
        return { body: Buffer.concat(chunks, maxBytes), fault: `the reply expands to more than ${maxBytes} bytes` };
      }
    }
    return { body: Buffer.concat(chunks) };
  } catch {
    return { body: Buffer.alloc(0), fault: "its compression is cut off or damaged" };
  }
}
