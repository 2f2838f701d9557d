import type { Onetake } from "@onetake/client";
import { SetupError } from "@onetake/input";
import type { Manner } from "./manner.ts";
import { tell } from "./report.ts";

/** If no voice takes the text, this gives the first, whose refusal will say why. */
export async function firstVoiceFor(client: Onetake, words: { text: string } & Manner): Promise<string> {
  const ids = (await client.models()).voices.map(({ id }) => id);
  const requestId = crypto.randomUUID();
  const quotes = await client.quoteAll(ids.map((voiceId) => ({ kind: "speech", requestId, ...words, voiceId })));
  const id = ids[quotes.findIndex((quote) => "cost" in quote)] ?? ids[0];
  if (id === undefined) throw new SetupError("This service has no voices. Add one to its onetake.yaml.");
  if (ids.length > 1) tell(`Using the voice ${id}; --voice chooses another.`);
  return id;
}
