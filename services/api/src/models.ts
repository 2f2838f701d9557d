import { AudioFormat, JobKind, type KeyPolicy, type ModelList } from "@onetake/contracts";
import type { Catalogue } from "@onetake/providers";

export function listModels(catalogue: Catalogue, { kinds, voices, imageModels }: KeyPolicy = {}): ModelList {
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
        default: id === catalogue.defaultImageModel?.id,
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
