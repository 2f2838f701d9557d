/**
 * OpenAI's fields that change a picture. Some change its price too, so a request sets none of them itself: it gets a
 * catalogue entry whose `options` have them, or is refused.
 */
import type { Catalogue, ImageModel } from "@onetake/catalogue";
import type { FieldError, OpenAiImage } from "@onetake/contracts";

/** What apps send when their user has chosen nothing. */
const DEFAULTS = ["auto", "standard", "vivid"];

/** A model that has no such setting draws at its one level, whatever is asked. */
const LEVELS = ["quality", "complexity", "moderation"] as const;

export type PictureSettings = Pick<OpenAiImage, "background" | "style" | (typeof LEVELS)[number]>;

/** The settings that ask for something. */
export const settingsOf = (body: OpenAiImage): PictureSettings =>
  Object.fromEntries(
    (["background", "style", ...LEVELS] as const).flatMap((name) =>
      DEFAULTS.includes(body[name] ?? "auto") ? [] : [[name, body[name]]],
    ),
  );

function honours({ model, options }: ImageModel, name: string, value: string): boolean {
  const own = options[name];
  if (own === value || (value === "hd" && own === "high")) return true;
  if (value === "opaque") return own !== "transparent";
  return LEVELS.some((level) => level === name) && own === undefined && !model.includes("gpt-image");
}

/** A job may end with its model's fallback, so that must honour the request as well. */
export function objectionsTo(settings: PictureSettings, model: ImageModel, { imageModels }: Catalogue): FieldError[] {
  const entries = [model, imageModels.get(model.fallback ?? "") ?? model];
  return Object.entries(settings).flatMap(([path, value]) => {
    const { id } = entries.find((entry) => !honours(entry, path, value)) ?? {};
    const remedy = "leave it out, or have the operator add an image model with that in its options";
    return id ? { path, message: `cannot be ${value} with ${id}; ${remedy}` } : [];
  });
}
