/** A request's speed is a multiple of the voice's own, and a provider limits their product. */
export const speedsAround = (own: number, min: number, max: number): { min: number; max: number } => ({
  min: Math.ceil((100 * min) / own) / 100,
  max: Math.floor((100 * max) / own) / 100,
});

export const scaleSpeed = (own: number, speed?: number): number | undefined =>
  speed && Number((own * speed).toFixed(4));
