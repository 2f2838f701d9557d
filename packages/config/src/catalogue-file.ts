import { existsSync } from "node:fs";
import { CatalogueFile } from "./catalogue-schema.ts";
import { unfence } from "./code-fence.ts";
import type { Environment } from "./environment.ts";
import { parseSettings } from "./setup-error.ts";
import { parseYaml } from "./yaml.ts";

export const DEFAULT_CATALOGUE_PATH = "onetake.yaml";

/** A path that was asked for must exist; the default one need not. */
export const findCatalogue = (environment: Environment): string | undefined =>
  environment.ONETAKE_CONFIG ?? (existsSync(DEFAULT_CATALOGUE_PATH) ? DEFAULT_CATALOGUE_PATH : undefined);

const SECTION = new RegExp(`^["']?(${Object.keys(CatalogueFile.shape).join("|")})["']? *:`, "m");

export const parseCatalogue = (text: string): CatalogueFile =>
  parseSettings(CatalogueFile, parseYaml(unfence(text, (before) => SECTION.test(before))) ?? {});
