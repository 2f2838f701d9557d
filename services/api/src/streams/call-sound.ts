/** The audio of one call: from its provider's reply while that arrives, or else from its stored file. */

import { addAbortSignal } from "node:stream";
import type { StoredFile } from "@onetake/contracts";
import { type Call, resultStem } from "@onetake/ledger";
import { hasShape, openSound, sliced, type Sound } from "@onetake/media";
import type { JobFollower } from "./job-follower.ts";

/** The last pieces of a reply may reach us a little after the news that its call is done. */
const LAST_PIECES_MS = 5_000;

/** A stream has begun with audio that the job will not have. */
export class StreamBroken extends Error {}

export async function storedSound({ context, signal }: JobFollower, file?: StoredFile): Promise<Sound> {
  if (!file) throw new StreamBroken("The job has no audio.");
  // Its reader hears of any fault. A request that ends first would leave the fault unheard, and that ends a process.
  const bytes = (await context.storage.stream(file.name)).on("error", () => undefined);
  return openSound(addAbortSignal(signal, bytes));
}

/** Resolves as soon as the call has any audio. If `live` is absent, the call is done. */
export async function firstAudioOf(follower: JobFollower, index: number): Promise<{ call: Call; live?: Sound }> {
  const call = await follower.call(index);
  if (call.state === "done") return { call };
  const finished = follower.finishedCall(index);
  const { catalogue } = follower.context;
  if (!follower.job.fallback && !catalogue.providerNamed(call.order.provider)?.streams(call.order))
    return { call: await finished };

  const tuneOut = new AbortController();
  const stop = (): void => tuneOut.abort();
  finished.then(() => setTimeout(stop, LAST_PIECES_MS).unref(), stop);
  const listening = (async () => {
    for await (const reply of follower.context.live.listen({ jobId: follower.job.id, index }, tuneOut.signal)) {
      // The job may have moved to its fallback since.
      const sent = call.take === reply.take ? call : await follower.call(index);
      const provider = catalogue.providerNamed(sent.order.provider);
      const sound = await provider?.readLive(sent.order, reply.read(tuneOut.signal)).catch(() => undefined);
      if (sound) return { call: sent, live: confirmed(follower, sound, { take: reply.take, finished }) };
    }
    return { call: await finished };
  })();
  const stored = finished.then((done) => ({ call: done, live: undefined }));
  const first = await Promise.race([stored, listening.catch(() => stored)]);
  if (!first.live) stop();
  return first;
}

/** The live sound, which ends only if its reply became the call's result. Samples that it lacks come from that file. */
function confirmed(
  follower: JobFollower,
  live: Sound,
  { take, finished }: { take: number; finished: Promise<Call> },
): Sound {
  async function* chunks(): AsyncGenerator<Buffer> {
    let played = 0;
    try {
      for await (const chunk of live.chunks) {
        played += chunk.length;
        yield chunk;
      }
    } catch (cause) {
      throw new StreamBroken("The provider's reply broke off.", { cause });
    }
    const { index, files: [file] = [] } = await finished;
    if (!file?.name.startsWith(resultStem(follower.job, { index, take }, 0)))
      throw new StreamBroken("The call's result came from another reply.");
    if (live.encoding !== "pcm") return;
    const stored = await storedSound(follower, file);
    if (!hasShape(stored, live)) throw new StreamBroken("The call's result had to be converted.");
    yield* sliced(stored.chunks, played);
  }
  return { ...live, chunks: chunks() };
}
