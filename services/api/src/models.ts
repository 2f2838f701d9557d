import { AudioFormat, JobKind, type ModelList } from "@onetake/contracts";
import type { Catalogue } from "@onetake/providers";

export function listModels(catalogue: Catalogue): ModelList {
  return {
    currency: catalogue.currency,
    voices: [...catalogue.voices.values()].map(({ id, provider, version, description, pricePerMillionChars }) => ({
      id,
      provider,
      version,
      description,
      formats: AudioFormat.options,
      maxChars: catalogue.speechChars,
      pricePerMillionChars,
    })),
    imageModels: [...catalogue.imageModels.values()].map(
      ({ id, provider, description, rules, defaultSize, pricePerImage }) => ({
        id,
        provider,
        description,
        default: id === catalogue.defaultImageModel?.id,
        maxPromptChars: rules.maxPromptChars,
        maxCount: rules.maxCount,
        takesSeed: rules.maxSeed !== undefined,
        sizes: rules.sizes,
        defaultSize,
        pricePerImage,
      }),
    ),
  };
}

/** The kinds of job for which there is something to use. */
export const kindsFor = ({ voices, imageModels }: ModelList): JobKind[] =>
  JobKind.options.filter((kind) => (kind === "image" ? imageModels : voices).length > 0);
