import type { Onetake } from "@onetake/client";
import { SetupError } from "@onetake/config";
import { connect } from "../remote/connect.ts";
import { deliveryOf, type DeliveryOptions } from "../remote/delivery.ts";
import { AUDIO_FORMATS, formatOf } from "../remote/output-file.ts";
import { printable } from "../remote/printable.ts";
import { produce, type ProduceOptions } from "../remote/produce.ts";

export async function say(text: string, options: ProduceOptions & DeliveryOptions & { voice?: string }): Promise<void> {
  const format = formatOf(options.out, AUDIO_FORMATS);
  const words = { text, ...deliveryOf(options) };
  const client = connect();
  const voiceId = options.voice ?? (await firstVoiceFor(client, words));
  await produce(client, { content: { kind: "speech", ...words, voiceId, format }, paths: [options.out] }, options);
}

/** If no voice takes the text, this gives the first, whose refusal will say why. */
async function firstVoiceFor(client: Onetake, words: { text: string }): Promise<string> {
  const ids = (await client.models()).voices.map(({ id }) => id);
  const requestId = crypto.randomUUID();
  const quotes = await client.quoteAll(ids.map((voiceId) => ({ kind: "speech", requestId, ...words, voiceId })));
  const id = ids[quotes.findIndex((quote) => "cost" in quote)] ?? ids[0];
  if (id === undefined) throw new SetupError("This service has no voices. Add one to its onetake.yaml.");
  if (ids.length > 1) console.error(`Using the voice ${printable(id)}; --voice chooses another.`);
  return id;
}
