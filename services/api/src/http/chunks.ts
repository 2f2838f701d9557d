import { once } from "node:events";
import type { Response } from "./messages.ts";

/** A player that is paused reads nothing, and meanwhile holds a file or its audio, and one of its tenant's streams. */
export const LONGEST_PAUSE_MS = 10 * 60_000;

/** Aborts once the answer has been written, or its connection has closed. */
export function overSignal(response: Response): AbortSignal {
  const over = new AbortController();
  if (response.closed) over.abort();
  else response.once("close", () => over.abort());
  return over.signal;
}

/** Sends no header before the first chunk, so that until then a fault can still be told as one. */
export async function sendChunks(
  response: Response,
  mediaType: string,
  chunks: AsyncIterable<Buffer | string>,
  signal: AbortSignal,
): Promise<void> {
  for await (const chunk of chunks) {
    signal.throwIfAborted();
    if (!response.headersSent) {
      response.writeHead(200, {
        "Content-Type": mediaType,
        "Accept-Ranges": "none",
        "Cache-Control": "no-store",
        // nginx would otherwise hold the answer back until its buffer is full.
        "X-Accel-Buffering": "no",
      });
      if (response.req.method === "HEAD") break;
    }
    if (response.write(chunk)) continue;
    const giveUp = setTimeout(() => breakOff(response), LONGEST_PAUSE_MS);
    await once(response, "drain", { signal }).finally(() => clearTimeout(giveUp));
  }
  response.end();
}

/** A reset, since a proxy that speaks HTTP/1.0 to us would take a closed connection for the end of the answer. */
export function breakOff(response: Response): void {
  response.socket?.resetAndDestroy();
}
