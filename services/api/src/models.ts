import { AudioFormat, JobKind, type KeyPolicy, type ModelList } from "@onetake/contracts";
import type { Catalogue } from "@onetake/providers";

/** The catalogue's default or, for a key that may not use that, the first that it may. */
export function defaultImageModelFor(catalogue: Catalogue, { imageModels }: KeyPolicy): string | undefined {
  const id = catalogue.defaultImageModel?.id;
  if (!imageModels || (id && imageModels.includes(id))) return id;
  return imageModels.find((allowed) => catalogue.imageModels.has(allowed)) ?? id;
}

export function listModels(catalogue: Catalogue, policy: KeyPolicy = {}): ModelList {
  const { kinds, voices, imageModels } = policy;
  const mayUse =
    (names: string[] | null | undefined, ...uses: JobKind[]) =>
    ({ id }: { id: string }): boolean =>
      (!names || names.includes(id)) && (!kinds || uses.some((kind) => kinds.includes(kind)));
  return {
    currency: catalogue.currency,
    voices: [...catalogue.voices.values()]
      .filter(mayUse(voices, "speech", "dialogue"))
      .map(({ id, provider, version, description, pricePerMillionChars }) => ({
        id,
        provider,
        version,
        description,
        formats: AudioFormat.options,
        maxChars: catalogue.speechChars,
        pricePerMillionChars,
      })),
    imageModels: [...catalogue.imageModels.values()]
      .filter(mayUse(imageModels, "image"))
      .map(({ id, provider, description, rules, defaultSize, pricePerImage }) => ({
        id,
        provider,
        description,
        default: id === defaultImageModelFor(catalogue, policy),
        maxPromptChars: rules.maxPromptChars,
        maxCount: rules.maxCount,
        takesSeed: rules.maxSeed !== undefined,
        sizes: rules.sizes,
        defaultSize,
        pricePerImage,
      })),
  };
}

/** The kinds of job that a key may submit, and has something to use for. */
export function kindsFor(catalogue: Catalogue, policy: KeyPolicy): JobKind[] {
  const { voices, imageModels } = listModels(catalogue, policy);
  return (policy.kinds ?? JobKind.options).filter((kind) => (kind === "image" ? imageModels : voices).length > 0);
}
