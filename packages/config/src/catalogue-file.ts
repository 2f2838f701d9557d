import { existsSync } from "node:fs";
import { parseDocument } from "yaml";
import { CatalogueFile } from "./catalogue-schema.ts";
import type { Environment } from "./environment.ts";
import { parseSettings, SetupError } from "./setup-error.ts";

export const DEFAULT_CATALOGUE_PATH = "onetake.yaml";

/** A path that was asked for must exist; the default one need not. */
export const findCatalogue = (environment: Environment): string | undefined =>
  environment.ONETAKE_CONFIG ?? (existsSync(DEFAULT_CATALOGUE_PATH) ? DEFAULT_CATALOGUE_PATH : undefined);

export function parseCatalogue(yaml: string): CatalogueFile {
  const document = parseDocument(yaml, { merge: true });
  const [mistake] = document.errors;
  // Only the first line: the rest quotes the file, where someone may have pasted a key.
  if (mistake) throw new SetupError(mistake.message.replace(/:?\n.*/s, "."));
  return parseSettings(CatalogueFile, document.toJS() ?? {});
}
