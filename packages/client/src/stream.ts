import type { Receipt, StreamFormat } from "@onetake/contracts";
import { OnetakeError, unreachable } from "./error.ts";
import { refusalOf } from "./transport.ts";

export interface StreamOptions {
  /** By default, the job's own. */
  format?: StreamFormat;
  /** Ends the stream, never the job. */
  signal?: AbortSignal;
}

/** The link needs no key, so none is sent. */
export async function* readStream(
  { id, streamUrl }: Receipt,
  { format, signal }: StreamOptions,
): AsyncGenerator<Uint8Array> {
  if (!streamUrl) throw new OnetakeError(`${id} has no stream. It makes no audio, has failed, or is under review.`);
  try {
    const response = await fetch(format ? `${streamUrl}&format=${format}` : streamUrl, { signal });
    if (!response.ok) throw refusalOf(response, await response.text());
    yield* (response.body ?? []) as AsyncIterable<Uint8Array>;
  } catch (error) {
    signal?.throwIfAborted();
    throw error instanceof OnetakeError ? error : unreachable(streamUrl, error);
  }
}
