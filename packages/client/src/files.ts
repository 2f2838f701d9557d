import { createHash, randomUUID } from "node:crypto";
import { createWriteStream } from "node:fs";
import { rename, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import { pipeline } from "node:stream/promises";
import type { Output } from "@onetake/contracts";
import { OnetakeError, unreachable } from "./error.ts";
import { refusalOf } from "./transport.ts";

/** An output's bytes, and then an error if they were not the receipt's. The link needs no key, so none is sent. */
export async function* readOutput({ url, bytes, sha256 }: Output): AsyncGenerator<Uint8Array> {
  const hash = createHash("sha256");
  let received = 0;
  try {
    const response = await fetch(url);
    if (!response.ok) throw refusalOf(response, await response.text());
    for await (const chunk of (response.body ?? []) as AsyncIterable<Uint8Array>) {
      hash.update(chunk);
      received += chunk.length;
      if (received > bytes) break;
      yield chunk;
    }
  } catch (error) {
    throw error instanceof OnetakeError ? error : unreachable(url, error);
  }
  if (hash.digest("hex") !== sha256) {
    throw new OnetakeError("The downloaded file does not match its receipt's sha256.", { transient: true });
  }
}

export async function saveOutput(output: Output, path: string): Promise<void> {
  const partial = join(dirname(path), `.onetake-${randomUUID()}.part`);
  try {
    await pipeline(readOutput(output), createWriteStream(partial, { flush: true }));
    await rename(partial, path);
  } finally {
    await rm(partial, { force: true });
  }
}
