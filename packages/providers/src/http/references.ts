/** The forms in which vendors take pictures to work from. */
import type { ImageModelEntry } from "@onetake/config";
import type { ReferenceFields } from "@onetake/contracts";
import { imageFormatOf } from "@onetake/media";
import type { ImageRules } from "../adapter.ts";

export const mediaTypeOf = (picture: Buffer): string => imageFormatOf(picture)?.mediaType ?? "image/png";

export const fileNameOf = (picture: Buffer, at: number): string =>
  `reference-${at + 1}.${imageFormatOf(picture)?.extension}`;

export const dataUrlOf = (picture: Buffer): string =>
  `data:${mediaTypeOf(picture)};base64,${picture.toString("base64")}`;

export const blobOf = (picture: Buffer): Blob => new Blob([picture], { type: mediaTypeOf(picture) });

/** For a vendor that hosts any model, where only the catalogue can say which inputs take pictures. */
export function statedReferences({
  references,
}: ImageModelEntry): Pick<ImageRules, "maxReferences" | "referenceFields"> {
  if (!references) return {};
  const { field, max } = references;
  if (typeof field === "string" && max) return { maxReferences: max, referenceFields: { list: field } };
  const each = [field].flat();
  return { maxReferences: each.length, referenceFields: { each } };
}

export function referenceInput(fields: ReferenceFields | undefined, urls: string[]): Record<string, string | string[]> {
  if (!fields || urls.length === 0) return {};
  return "list" in fields
    ? { [fields.list]: urls }
    : Object.fromEntries(urls.map((url, at) => [fields.each[at] ?? "", url]));
}
