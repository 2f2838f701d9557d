/** The shapes that Microi takes, and most other models that take a shape and no size. */
const USUAL_RATIOS = ["1:1", "16:9", "4:3", "3:2", "2:3", "3:4", "9:16", "21:9"];

/** The nearest of `ratios` to this size. */
export function aspectRatioOf(width: number, height: number, ratios = USUAL_RATIOS): string {
  const distance = (ratio: string): number => {
    const [across = 1, down = 1] = ratio.split(":").map(Number);
    return Math.abs(Math.log((width * down) / (height * across)));
  };
  return ratios.reduce((nearest, ratio) => (distance(ratio) < distance(nearest) ? ratio : nearest));
}
