/** Most of fal's models take `image_size`. These ignore it without a word, and take `aspect_ratio`. */
import type { ImageModelEntry } from "@onetake/config";
import type { ImageOrder, SizeRules } from "@onetake/contracts";
import { aspectRatioOf } from "../../aspect-ratio.ts";

/** What FLUX models take. The catalogue states another model's. */
const USUAL_SIZES = { min: 256, max: 2_048, multipleOf: 16 };

/** `draws` are a model's sizes at its usual resolution, where they are known. Each may also be turned on its side. */
const BY_RATIO: { models: RegExp; draws?: string[]; ratios?: string[] }[] = [
  { models: /^fal-ai\/(nano-banana-|gemini-3.*image)/, draws: ["1264x848", "1200x896", "1376x768"] },
  { models: /^fal-ai\/(nano-banana|gemini-25-flash-image)/, draws: ["1248x832", "1184x864", "1344x768"] },
  { models: /^fal-ai\/imagen\d/, draws: ["1280x896", "1408x768"], ratios: ["1:1", "4:3", "3:4", "16:9", "9:16"] },
  { models: /^fal-ai\/flux-pro\/(kontext|v1\.1-ultra)/ },
];

export function sizesOf({ model, sizes, options }: ImageModelEntry): SizeRules {
  const { draws } = BY_RATIO.find(({ models }) => models.test(model)) ?? {};
  if (sizes || !draws || options["aspect_ratio"] || options["resolution"]) return sizes ?? USUAL_SIZES;
  return { only: ["1024x1024", ...draws.flatMap((size) => [size, size.split("x").reverse().join("x")])] };
}

export function shapeOf({ model = "", width, height, options }: ImageOrder): object {
  const family = BY_RATIO.find(({ models }) => models.test(model));
  if (!family) return { image_size: { width, height } };
  return { aspect_ratio: options?.["aspect_ratio"] ?? aspectRatioOf(width, height, family.ratios) };
}
