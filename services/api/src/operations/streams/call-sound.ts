/** The audio of one call: from its provider's reply while that arrives, or else from its stored file. */

import { addAbortSignal } from "node:stream";
import type { CallPlace, StoredFile } from "@onetake/contracts";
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

interface FirstAudio {
  call: Call;
  /** Absent if the call is done. */
  live?: Sound;
}

/** Resolves as soon as the call has any audio, from its own reply or from that of the equal call which it awaits. */
export async function firstAudioOf(follower: JobFollower, index: number): Promise<FirstAudio> {
  const call = await follower.call(index);
  // A job may still leave a reused call behind by moving to its fallback.
  const finishing = (): Promise<Call> =>
    follower.callOnce(index, ({ state }) => state === "done" && !follower.job.fallback);
  if (call.state === "done") return { call: follower.job.fallback ? await finishing() : call };
  const finished = finishing();
  const { catalogue } = follower.context;
  if (!follower.job.fallback && !catalogue.providerNamed(call.order.provider)?.streams(call.order))
    return { call: await finished };

  const tuneOut = new AbortController();
  const stop = (): void => tuneOut.abort();
  finished.then(() => setTimeout(stop, LAST_PIECES_MS).unref(), stop);
  const listenTo = async (buyer: CallPlace): Promise<FirstAudio> => {
    const live = await hear(follower, buyer, finished, tuneOut.signal);
    // The job may have moved to its fallback since.
    return live
      ? { call: follower.job.fallback || follower.job.fellBackTo ? await follower.call(index) : call, live }
      : stored;
  };
  const listenToOthers = async (last?: string): Promise<FirstAudio> => {
    const { awaits } = await follower.callOnce(
      index,
      (each) => each.state === "done" || (each.awaits?.jobId ?? last) !== last,
    );
    return awaits ? Promise.race([listenTo(awaits), listenToOthers(awaits.jobId)]) : stored;
  };
  const stored = finished.then((done): FirstAudio => ({ call: done }));
  const listening = [listenTo({ jobId: follower.job.id, index }), ...(call.mayReuse ? [listenToOthers()] : [])];
  const first = await Promise.race([stored, ...listening.map((each) => each.catch(() => stored))]);
  if (!first.live) stop();
  return first;
}

/** The first reply to the buyer's call that has any sound. */
async function hear(
  follower: JobFollower,
  { jobId, index }: CallPlace,
  finished: Promise<Call>,
  signal: AbortSignal,
): Promise<Sound | undefined> {
  const { live, ledger, catalogue } = follower.context;
  const loading = ledger.jobs.load(jobId, index).catch(() => undefined);
  for await (const reply of live.listen({ jobId, index }, signal)) {
    const known = await loading;
    const buyer = known?.calls.get(index)?.take === reply.take ? known : await ledger.jobs.load(jobId, index);
    const order = buyer?.calls.get(index)?.order;
    if (!buyer || !order || (buyer.job.needsReview && jobId !== follower.job.id)) return undefined;
    const sound = await catalogue
      .providerNamed(order.provider)
      ?.readLive(order, reply.read(signal))
      .catch(() => undefined);
    if (sound)
      return confirmed(follower, sound, { stem: resultStem(buyer.job, { index, take: reply.take }, 0), finished });
  }
}

/** The live sound, which ends only if its reply, whose file has this `stem`, became the call's result. Samples that it lacks come from that file. */
function confirmed(
  follower: JobFollower,
  live: Sound,
  { stem, finished }: { stem: string; finished: Promise<Call> },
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
    const { files: [file] = [], origin = file?.name } = await finished;
    if (!origin?.startsWith(stem)) throw new StreamBroken("The call's result came from another reply.");
    if (live.encoding !== "pcm") return;
    const stored = await storedSound(follower, file);
    if (!hasShape(stored, live)) throw new StreamBroken("The call's result had to be converted.");
    yield* sliced(stored.chunks, played);
  }
  return { ...live, chunks: chunks() };
}
