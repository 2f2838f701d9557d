/** Finds what a request names, or throws a problem that lists what would pass. */
import { type KeyPolicy, Problem } from "@onetake/contracts";
import type { Catalogue, ImageModel, Voice } from "./catalogue.ts";
import { choices } from "./choices.ts";

export function findVoice({ voices }: Catalogue, id: string, path: string): Voice {
  const voice = voices.get(id);
  if (voice) return voice;
  throw Problem.ofField(path, `names no voice here; ${choices([...voices.keys()])}`, "voice_not_found");
}

export function findImageModel({ imageModels, defaultImageModel }: Catalogue, id?: string, path = "model"): ImageModel {
  const model = id === undefined ? defaultImageModel : imageModels.get(id);
  if (model) return model;
  const cause = id === undefined ? "is required, since no image model is the default" : "names no image model here";
  throw Problem.ofField(path, `${cause}; ${choices([...imageModels.keys()])}`, "model_not_found");
}

/** The catalogue's default or, for a key that may not use that, the first that it may. */
export function defaultImageModelFor(catalogue: Catalogue, { imageModels }: KeyPolicy): string | undefined {
  const id = catalogue.defaultImageModel?.id;
  if (!imageModels || (id && imageModels.includes(id))) return id;
  return imageModels.find((allowed) => catalogue.imageModels.has(allowed)) ?? id;
}
