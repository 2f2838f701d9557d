import type { Onetake } from "@onetake/client";
import { type Manner, printable } from "@onetake/contracts";
import { SetupError } from "@onetake/input";

/** If no voice takes the text, this gives the first, whose refusal will say why. */
export async function firstVoiceFor(client: Onetake, words: { text: string } & Partial<Manner>): Promise<string> {
  const ids = (await client.models()).voices.map(({ id }) => id);
  const requestId = crypto.randomUUID();
  const quotes = await client.quoteAll(ids.map((voiceId) => ({ kind: "speech", requestId, ...words, voiceId })));
  const id = ids[quotes.findIndex((quote) => "cost" in quote)] ?? ids[0];
  if (id === undefined) throw new SetupError("This service has no voices. Add one to its onetake.yaml.");
  if (ids.length > 1) console.error(`Using the voice ${printable(id)}; --voice chooses another.`);
  return id;
}
