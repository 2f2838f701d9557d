import type { Region, Sharp } from "sharp";

export interface Rgb {
  readonly r: number;
  readonly g: number;
  readonly b: number;
}

/** What lies under a title. */
export interface Ground {
  /** The ink that reads best straight on the picture. */
  readonly ink: Rgb;
  /** That ink's WCAG contrast ratio with the worst part of the region, from 1 to 21. */
  readonly contrast: number;
  /** Whether the region is close to one brightness, like a clear sky. */
  readonly plain: boolean;
  /** A deep shade of the region's own colour, on which `LIGHT_INK` always reads. */
  readonly shade: Rgb;
}

export const LIGHT_INK: Rgb = { r: 255, g: 252, b: 245 };
const SAMPLES_PER_SIDE = 96;
/** Specks such as stars do not make a region busy. */
const IGNORED_SHARE = 0.005;

export async function readGround(picture: Sharp, region: Region): Promise<Ground> {
  const samples = await picture
    .clone()
    .extract(region)
    .resize(SAMPLES_PER_SIDE, SAMPLES_PER_SIDE, { fit: "fill", kernel: "nearest" })
    .toColourspace("srgb")
    .ensureAlpha()
    .raw()
    .toBuffer();
  const pixels = Array.from({ length: samples.length / 4 }, (_, index) => {
    const [r = 0, g = 0, b = 0, alpha = 0] = samples.subarray(index * 4, index * 4 + 4);
    return { r, g, b, alpha };
  });
  const shade = deepShade(pixels);

  const onPicture = (ink: Rgb): Ground => {
    const inkLuminance = luminance(ink);
    // Anything may end up behind a transparent pixel, so no ink is safe there.
    const ratios = Float64Array.from(pixels, (pixel) =>
      pixel.alpha < 250 ? 1 : ratio(inkLuminance, luminance(pixel)),
    );
    const ignored = Math.floor(ratios.length * IGNORED_SHARE);
    const kept = ratios.sort().subarray(ignored, -ignored);
    const contrast = Math.min(...kept);
    return { ink, shade, contrast, plain: contrast > Math.max(...kept) * 0.75 };
  };
  const [light, dark] = [onPicture(LIGHT_INK), onPicture(shade)];
  return light.contrast >= dark.contrast ? light : dark;
}

/** The hue of the darkest quarter of the pixels; the mean of them all tends to be mud. */
function deepShade(pixels: readonly Rgb[]): Rgb {
  const darkest = pixels.toSorted((a, b) => a.r + a.g + a.b - (b.r + b.g + b.b)).slice(0, pixels.length / 4);
  const mean = (channel: keyof Rgb): number => darkest.reduce((sum, pixel) => sum + pixel[channel], 0) / darkest.length;
  const [r, g, b] = [mean("r"), mean("g"), mean("b")];
  const scale = Math.min(1, 48 / Math.max(r, g, b));
  return { r: Math.round(r * scale), g: Math.round(g * scale), b: Math.round(b * scale) };
}

/** Relative luminance, as WCAG 2 defines it. */
function luminance({ r, g, b }: Rgb): number {
  const linear = (value: number): number => (value <= 10 ? value / 3294.6 : ((value / 255 + 0.055) / 1.055) ** 2.4);
  return 0.2126 * linear(r) + 0.7152 * linear(g) + 0.0722 * linear(b);
}

function ratio(a: number, b: number): number {
  return (Math.max(a, b) + 0.05) / (Math.min(a, b) + 0.05);
}
