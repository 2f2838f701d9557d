const RATIOS = [
  [1, 1],
  [16, 9],
  [4, 3],
  [3, 2],
  [2, 3],
  [3, 4],
  [9, 16],
  [21, 9],
] as const;

/** The nearest of the shapes that Microi takes. v7.4.8 reads only this; later versions prefer a width and a height. */
export function aspectRatioOf(width: number, height: number): string {
  const distance = ([across, down]: (typeof RATIOS)[number]): number =>
    Math.abs(Math.log((width * down) / (height * across)));
  return RATIOS.reduce((nearest, ratio) => (distance(ratio) < distance(nearest) ? ratio : nearest)).join(":");
}
