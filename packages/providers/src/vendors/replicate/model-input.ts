import { type ImageModelEntry } from "@onetake/config";
import { type ImageOrder, LIMITS, type SizeRules } from "@onetake/contracts";
import { parseSettings, SetupError } from "@onetake/input";
import { z } from "zod";
import type { ImageRules } from "../../adapter.ts";
import { SetByRequest } from "../../http/fields.ts";
import { statedReferences } from "../../http/references.ts";

/** These take a ratio and no width or height. Their sizes only approach the ratios. */
const FLUX_MODEL = /^black-forest-labs\/flux-(schnell|dev)(:|$)/;
const FLUX_RATIOS: Record<string, string> = {
  "1024x1024": "1:1",
  "1344x768": "16:9",
  "1536x640": "21:9",
  "1216x832": "3:2",
  "832x1216": "2:3",
  "896x1088": "4:5",
  "1088x896": "5:4",
  "896x1152": "3:4",
  "1152x896": "4:3",
  "768x1344": "9:16",
  "640x1536": "9:21",
};

const Options = z.looseObject({
  prompt: SetByRequest,
  num_outputs: SetByRequest,
  seed: SetByRequest,
  width: SetByRequest,
  height: SetByRequest,
});
const FluxOptions = Options.extend({ aspect_ratio: SetByRequest, megapixels: SetByRequest });
const ModelName = z
  .string()
  .regex(/^\w[\w.-]*\/\w[\w.-]*(:[\da-f]{64})?$/, "must be owner/name, or owner/name:version with all 64 characters");

const hasFixedRatio = ({ aspect_ratio }: Record<string, unknown>): boolean =>
  aspect_ratio !== undefined && aspect_ratio !== "custom";

/** Replicate ignores input that a model lacks, so an unknown model's sizes must be stated. */
function sizesOf({ model, options, sizes }: ImageModelEntry, at: string): SizeRules {
  if (FLUX_MODEL.test(model)) return { only: Object.keys(FLUX_RATIOS) };
  if (hasFixedRatio(options) && sizes?.only?.length !== 1) {
    throw new SetupError(`${at}.sizes.only must list the one size that options.aspect_ratio makes.`);
  }
  if (sizes) return sizes;
  throw new SetupError(
    `${at}.sizes is required: state the widths and heights that ${model} takes. ` +
      "If it takes a ratio, set options.aspect_ratio and list the size that it makes under sizes.only.",
  );
}

export function rulesOf(entry: ImageModelEntry, at: string): ImageRules {
  parseSettings(
    z.object({ model: ModelName, options: FLUX_MODEL.test(entry.model) ? FluxOptions : Options }),
    entry,
    at,
  );
  return {
    maxPromptChars: 10_000,
    sizes: sizesOf(entry, at),
    maxCount: LIMITS.imagesPerJob,
    maxSeed: 2 ** 32 - 1,
    ...statedReferences(entry),
  };
}

/** Holds no undefined value, so that it can be compared with the input that Replicate lists. */
export function inputOf({ model = "", options = {}, prompt, width, height, count, seed }: ImageOrder): object {
  const size = FLUX_MODEL.test(model) ? { aspect_ratio: FLUX_RATIOS[`${width}x${height}`] } : { width, height };
  return {
    ...options,
    prompt,
    ...(!hasFixedRatio(options) && size),
    ...(count > 1 && { num_outputs: count }),
    ...(seed !== undefined && { seed }),
  };
}
