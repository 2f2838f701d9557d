/** Finds the voice or model that a name from an OpenAI client stands for. */
import {
  type Catalogue,
  choices,
  defaultImageModelFor,
  findImageModel,
  type ImageModel,
  type Voice,
} from "@onetake/catalogue";
import { type KeyPolicy, Problem } from "@onetake/contracts";
import { objectionsTo, type PictureSettings } from "./picture-settings.ts";

type Entry = Voice | ImageModel;

const ownName = (entry: Entry): string | undefined => ("voice" in entry ? entry.voice : entry.model);

/** The ways in which an entry has a name, from the strongest. The built-in provider's come last, to yield to any other. */
const CLAIMS: ((entry: Entry, name: string) => boolean | undefined)[] = [
  (entry, name) => entry.id === name,
  (entry, name) => entry.aliases.includes(name),
  (entry, name) => ownName(entry) === name,
  (entry, name) => entry.rules.aliases?.includes(name),
];

function answeringTo<E extends Entry>(entries: E[], name: string): E[] {
  return CLAIMS.map((claims) => entries.filter((entry) => claims(entry, name))).find((found) => found.length > 0) ?? [];
}

const allowed = <E extends Entry>(entries: ReadonlyMap<string, E>, ids?: string[] | null): E[] =>
  [...entries.values()].filter(({ id }) => !ids || ids.includes(id));

export const voicesFor = ({ voices }: Catalogue, policy: KeyPolicy): Voice[] => allowed(voices, policy.voices);
export const imageModelsFor = ({ imageModels }: Catalogue, policy: KeyPolicy): ImageModel[] =>
  allowed(imageModels, policy.imageModels);

/** Every name that leads to one of the entries, of their own and of `common`. */
export function namesOf(entries: Entry[], common: readonly string[]): string[] {
  const own = entries.flatMap(({ id, aliases }) => [id, ...aliases]);
  return [...new Set([...own, ...common.filter((name) => answeringTo(entries, name).length > 0)])];
}

/** Several voices may share a name, one for each language. The first that can read the text has it. */
export function voiceNamed(catalogue: Catalogue, policy: KeyPolicy, name: string, text: string): Voice {
  const voices = voicesFor(catalogue, policy);
  const named = answeringTo(voices, name);
  const voice = named.find(({ rules }) => !rules.objection?.(text)) ?? named[0] ?? catalogue.voices.get(name);
  if (voice) return voice;
  const remedy = `${choices(voices.map(({ id }) => id))}, or have the operator add this name to a voice's aliases`;
  throw Problem.ofField("voice", `names no voice here; ${remedy}`, "voice_not_found");
}

/** Several models may share a name, one for each quality or background. The first that honours the settings has it. */
export function imageModelNamed(
  catalogue: Catalogue,
  policy: KeyPolicy,
  name: string | undefined,
  settings: PictureSettings,
): ImageModel {
  const models = imageModelsFor(catalogue, policy);
  const named =
    name === undefined
      ? [findImageModel(catalogue, defaultImageModelFor(catalogue, policy))]
      : answeringTo(models, name);
  const model =
    named.find((each) => objectionsTo(settings, each, catalogue).length === 0) ??
    named[0] ??
    catalogue.imageModels.get(name ?? "");
  const objections = model && objectionsTo(settings, model, catalogue);
  if (objections?.length) throw Problem.ofFields(objections);
  if (model) return model;
  const remedy = `${choices(models.map(({ id }) => id))}, or have the operator add this name to a model's aliases`;
  throw Problem.ofField("model", `names no image model here; ${remedy}`, "model_not_found");
}
