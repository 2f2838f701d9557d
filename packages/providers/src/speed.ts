import type { Order } from "@onetake/contracts";

/** A request's speed is a multiple of the voice's own, and a provider limits their product. */
export const speedsAround = (own: number, min: number, max: number): { min: number; max: number } => ({
  min: Math.ceil((100 * min) / own) / 100,
  max: Math.floor((100 * max) / own) / 100,
});

export const scaleSpeed = (own: number, speed?: number): number | undefined =>
  speed && Number((own * speed).toFixed(4));

export const USUAL_WORDS_PER_MINUTE = 175;

/** The multiple of a usual speed that an order asks for, under any vendor's name for it. A template's `rate` may be anything. */
export function speedOf({ options = {}, template }: Pick<Order, "options" | "template">): number {
  const { speed, rate, wordsPerMinute } = options;
  const asked = Number(speed ?? (template ? 1 : (rate ?? Number(wordsPerMinute) / USUAL_WORDS_PER_MINUTE)));
  return asked > 0 ? asked : 1;
}
