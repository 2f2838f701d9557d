import { type Catalogue, defaultImageModelFor } from "@onetake/catalogue";
import { AudioFormat, MannerSupport, type KeyPolicy, type Medium, type ModelList, ToolKind } from "@onetake/contracts";
import { KINDS, MEDIUMS } from "@onetake/kinds";

export function listModels(catalogue: Catalogue, policy: KeyPolicy = {}): ModelList {
  const { kinds, voices, imageModels } = policy;
  const mayUse =
    (names: string[] | null | undefined, medium: Medium) =>
    ({ id }: { id: string }): boolean =>
      (!names || names.includes(id)) && (!kinds || kinds.some((kind) => KINDS[kind].medium === medium));
  return {
    currency: catalogue.currency,
    voices: [...catalogue.voices.values()]
      .filter(mayUse(voices, "tts"))
      .map(({ id, provider, version, description, pricePerMillionChars, rules, aliases, fallback }) => ({
        id,
        provider,
        version,
        description,
        formats: AudioFormat.options,
        maxChars: catalogue.speechChars,
        delivery: MannerSupport.parse(rules.manner ?? {}),
        aliases,
        fallback: fallback && voices?.includes(fallback) !== false ? fallback : undefined,
        pricePerMillionChars,
      })),
    imageModels: [...catalogue.imageModels.values()]
      .filter(mayUse(imageModels, "image"))
      .map(({ id, provider, description, rules, defaultSize, pricePerImage, aliases, fallback }) => ({
        id,
        provider,
        description,
        default: id === defaultImageModelFor(catalogue, policy),
        aliases,
        maxPromptChars: rules.maxPromptChars,
        maxCount: rules.maxCount,
        takesSeed: rules.maxSeed !== undefined,
        maxReferences: rules.maxReferences ?? 0,
        fallback: fallback && imageModels?.includes(fallback) !== false ? fallback : undefined,
        sizes: rules.sizes,
        defaultSize,
        pricePerImage,
      })),
  };
}

/** The kinds of job that a key may submit, and has something to use for. */
export function kindsFor(catalogue: Catalogue, policy: KeyPolicy): ToolKind[] {
  const models = listModels(catalogue, policy);
  return ToolKind.options.filter((kind) => {
    const { medium, buysOnlyOnce } = KINDS[kind];
    return (
      policy.kinds?.includes(kind) !== false &&
      (buysOnlyOnce ?? (medium && MEDIUMS[medium].offeredIn(models).length > 0))
    );
  });
}
