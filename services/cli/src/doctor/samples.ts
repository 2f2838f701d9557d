import type { Onetake } from "@onetake/client";
import type { JobRequestInput, Quote } from "@onetake/contracts";

/** The smallest job that one provider takes. */
export interface Sample {
  provider: string;
  request: JobRequestInput;
  quote: Quote;
}

/** A voice may read only one script. */
const GREETINGS = ["Hello.", "你好。"];

/** The cheapest job for each provider that this key may use. It only quotes. */
export async function quoteSamples(client: Onetake): Promise<Sample[]> {
  const { voices, imageModels } = await client.models();
  const newId = (): string => `doctor-${crypto.randomUUID()}`;
  const candidates: Omit<Sample, "quote">[] = [
    ...voices.flatMap(({ id: voiceId, provider }) =>
      GREETINGS.map((text) => ({ provider, request: { kind: "speech", requestId: newId(), voiceId, text } as const })),
    ),
    ...imageModels.map(({ id: model, provider }) => ({
      provider,
      request: { kind: "image", requestId: newId(), model, prompt: "A red circle" } as const,
    })),
  ];
  const quotes = await client.quoteAll(candidates.map(({ request }) => request));
  return candidates
    .flatMap((candidate, at) => {
      const quote = quotes[at];
      return quote && "cost" in quote ? [{ ...candidate, quote }] : [];
    })
    .sort((a, b) => a.quote.cost.estimated - b.quote.cost.estimated)
    .filter(({ provider }, at, all) => all.findIndex((other) => other.provider === provider) === at);
}
