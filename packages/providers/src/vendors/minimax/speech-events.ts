/** A streamed reply is a series of events, each shaped like the reply that is not streamed. */
import { z } from "zod";
import { eventReader } from "../../http/events.ts";
import { Count, HexBytes } from "../../http/fields.ts";

export const FINISHED = 2;

const Event = z.looseObject({
  data: z.object({ audio: z.string().nullish(), status: z.int().optional() }).nullish().catch(undefined),
  extra_info: z.looseObject({ audio_size: Count }).nullish().catch(undefined),
  base_resp: z.looseObject({ status_code: z.int() }).nullish().catch(undefined),
});
type Event = z.output<typeof Event>;

const eventsIn = (values: unknown[]): Event[] =>
  values.map((value) => Event.safeParse(value).data).filter((event) => event !== undefined);
const isError = ({ base_resp }: Event): boolean => Boolean(base_resp?.status_code);

/** We ask it not to, but the last event may still hold all of the audio again. */
function repeatsAll({ data, extra_info }: Event, hexBefore: number): boolean {
  const hex = data?.audio?.length ?? 0;
  if (data?.status !== FINISHED || hex === 0 || hexBefore === 0) return false;
  return extra_info?.audio_size ? 2 * extra_info.audio_size !== hexBefore + hex : hex >= hexBefore;
}

export function joinEvents(values: unknown[]): unknown {
  let audio = "";
  for (const event of eventsIn(values)) {
    // An error that follows audio does not say that nothing was billed.
    if (isError(event)) return audio ? { trace_id: event.trace_id } : event;
    audio = (repeatsAll(event, audio.length) ? "" : audio) + (event.data?.audio ?? "");
    if (event.data?.status === FINISHED) return { ...event, data: { audio, status: FINISHED } };
  }
}

export async function* readLive(body: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  const read = eventReader();
  let hexBefore = 0;
  for await (const bytes of closed(body)) {
    for (const event of eventsIn(read(bytes))) {
      const hex = event.data?.audio;
      if (!hex || repeatsAll(event, hexBefore)) continue;
      hexBefore += hex.length;
      yield HexBytes.parse(hex);
    }
  }
}

/** The last event may have no blank line after it. */
async function* closed(body: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  yield* body;
  yield Buffer.from("\n\n");
}
