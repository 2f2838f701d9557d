import { z } from "zod";
import { MannerSupport } from "./manner.ts";
import { AudioFormat } from "./requests.ts";

const positive = z.int().min(1);

/** The sizes that an image model takes: those in `only`, else all that meet the other rules. */
export const SizeRules = z.strictObject({
  only: z
    .array(z.string().regex(/^[1-9]\d*x[1-9]\d*$/, "must look like 1024x1024"))
    .min(1)
    .optional(),
  min: positive.optional(),
  max: positive.optional(),
  multipleOf: positive.optional(),
  maxRatio: z.number().min(1).optional(),
  minPixels: positive.optional(),
  maxPixels: positive.optional(),
});
export type SizeRules = z.infer<typeof SizeRules>;

export interface Size {
  width: number;
  height: number;
}

export function allowsSize(rules: SizeRules, { width, height }: Size): boolean {
  if (rules.only) return rules.only.includes(`${width}x${height}`);
  const { min = 1, max = Infinity, multipleOf = 1, maxRatio = Infinity, minPixels = 1, maxPixels = Infinity } = rules;
  const edgesPass = [width, height].every((edge) => edge >= min && edge <= max && edge % multipleOf === 0);
  const pixels = width * height;
  return (
    edgesPass && Math.max(width / height, height / width) <= maxRatio && pixels >= minPixels && pixels <= maxPixels
  );
}

export const ModelList = z.object({
  currency: z.string(),
  voices: z.array(
    z.object({
      id: z.string(),
      provider: z.string(),
      version: z.string(),
      description: z.string().optional(),
      formats: z.array(AudioFormat),
      maxChars: positive,
      delivery: MannerSupport.prefault({}).describe(
        "What the provider does by itself. Any speed and pronunciations work",
      ),
      aliases: z.array(z.string()).default([]).describe("Its other names under /openai/v1"),
      fallback: z.string().optional(),
      pricePerMillionChars: z.number(),
    }),
  ),
  imageModels: z.array(
    z.object({
      id: z.string(),
      provider: z.string(),
      description: z.string().optional(),
      default: z.boolean(),
      aliases: z.array(z.string()).default([]).describe("Its other names under /openai/v1"),
      maxPromptChars: positive,
      maxCount: positive,
      takesSeed: z.boolean(),
      maxReferences: z.int().min(0).default(0),
      fallback: z.string().optional(),
      sizes: SizeRules,
      defaultSize: z.object({ width: positive, height: positive }),
      pricePerImage: z.number(),
    }),
  ),
});
export type ModelList = z.infer<typeof ModelList>;
