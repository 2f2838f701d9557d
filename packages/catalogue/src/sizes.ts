import { allowsSize, formatCount, LIMITS, type Size, type SizeRules } from "@onetake/contracts";

const USUAL_EDGE = 1_024;

export function parseSize(text: string): Size {
  const [width = 0, height = 0] = text.split("x").map(Number);
  return { width, height };
}

const greatestCommonDivisor = (a: number, b: number): number => (b === 0 ? a : greatestCommonDivisor(b, a % b));

/** The sizes that both allow: a catalogue can take sizes away from a model, but not add any. */
export function narrowSizes(own: SizeRules, stated: SizeRules = {}): SizeRules {
  const listed = stated.only ?? own.only;
  if (listed)
    return { only: listed.filter((size) => [own, stated].every((rules) => allowsSize(rules, parseSize(size)))) };
  const merge = (
    rule: Exclude<keyof SizeRules, "only">,
    stricter: (a: number, b: number) => number,
  ): number | undefined =>
    own[rule] && stated[rule] ? stricter(own[rule], stated[rule]) : (own[rule] ?? stated[rule]);
  return {
    min: merge("min", Math.max),
    max: merge("max", Math.min),
    multipleOf: merge("multipleOf", (a, b) => (a * b) / greatestCommonDivisor(a, b)),
    maxRatio: merge("maxRatio", Math.min),
    minPixels: merge("minPixels", Math.max),
    maxPixels: merge("maxPixels", Math.min),
  };
}

/** The first listed size, else the allowed square nearest to 1024x1024. */
export function defaultSize(rules: SizeRules): Size | undefined {
  if (rules.only) return rules.only.map(parseSize)[0];
  return Array.from({ length: 4 * USUAL_EDGE }, (_, at) => at + 1)
    .sort((a, b) => Math.abs(a - USUAL_EDGE) - Math.abs(b - USUAL_EDGE))
    .map((edge) => ({ width: edge, height: edge }))
    .find((size) => allowsSize(rules, size));
}

export function describeSizes({ only, min, max, multipleOf, maxRatio, minPixels, maxPixels }: SizeRules): string {
  if (only) return `one of ${only.join(", ")}`;
  const range = (least?: number, most?: number): string =>
    least && most
      ? `from ${formatCount(least)} to ${formatCount(most)}`
      : least
        ? `at least ${formatCount(least)}`
        : `at most ${formatCount(most ?? 0)}`;
  const rules = [
    (min ?? max) && `each side ${range(min, max)}`,
    multipleOf && `sides that are multiples of ${multipleOf}`,
    maxRatio && `a ratio of at most ${maxRatio}:1`,
    (minPixels ?? maxPixels) && `${range(minPixels, maxPixels)} pixels in all`,
  ];
  return rules.filter(Boolean).join(", ");
}

/** Cropping loses more than enlarging does, and enlarging more than shrinking. */
function lossOf(bought: Size, wanted: Size): number {
  const [across, down] = [Math.log(wanted.width / bought.width), Math.log(wanted.height / bought.height)];
  const scale = Math.max(across, down);
  return 4 * Math.abs(across - down) + (scale > 0 ? scale : -scale / 4);
}

function* sizesShapedLike(rules: SizeRules, wanted: Size): Generator<Size> {
  const { min = 1, max = LIMITS.outputEdge, multipleOf: step = 1, maxRatio = Infinity } = rules;
  const ratio = Math.min(Math.max(wanted.height / wanted.width, 1 / maxRatio), maxRatio);
  const [least, most] = [Math.ceil(min / step), Math.floor(Math.min(max, LIMITS.outputEdge) / step)];
  for (let steps = least; steps <= most; steps++) {
    for (const down of [Math.floor(steps * ratio), Math.ceil(steps * ratio)])
      yield { width: steps * step, height: Math.min(Math.max(down, least), most) * step };
  }
}

/** The size to buy for a picture that is then fitted to `wanted`. */
export function nearestSize(
  { rules: { sizes }, defaultSize }: { rules: { sizes: SizeRules }; defaultSize: Size },
  wanted: Size,
): Size {
  if (allowsSize(sizes, wanted)) return wanted;
  let nearest = defaultSize;
  for (const size of sizes.only?.map(parseSize) ?? sizesShapedLike(sizes, wanted))
    if (allowsSize(sizes, size) && lossOf(size, wanted) < lossOf(nearest, wanted)) nearest = size;
  return nearest;
}
