import { SetupError } from "@onetake/config";
import type { Delivery } from "@onetake/contracts";

export type DeliveryOptions = Partial<Omit<Delivery, "pronunciations">> & { pronounce?: string[] };

/** What is not asked for is left out, so that the content's ID is the one that it had without these options. */
export function deliveryOf({ speed, emotion, instructions, pronounce }: DeliveryOptions): Partial<Delivery> {
  const pairs = pronounce?.map((pair) => {
    const [, word, said] = /^\s*(.+?)\s*[=＝]\s*(.+?)\s*$/.exec(pair) ?? [];
    if (!word || !said) throw new SetupError(`--pronounce ${pair} must be WORD=SAID, such as SQL=sequel.`);
    return [word, said] as const;
  });
  return {
    speed: speed === 1 ? undefined : speed,
    emotion,
    instructions,
    pronunciations: pairs && Object.fromEntries(pairs),
  };
}
