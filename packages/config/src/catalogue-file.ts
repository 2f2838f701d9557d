import { existsSync } from "node:fs";
import { parse } from "yaml";
import { CatalogueFile } from "./catalogue-schema.ts";
import { unfence } from "./code-fence.ts";
import type { Environment } from "./environment.ts";
import { parseSettings, SetupError } from "./setup-error.ts";

export const DEFAULT_CATALOGUE_PATH = "onetake.yaml";

/** A path that was asked for must exist; the default one need not. */
export const findCatalogue = (environment: Environment): string | undefined =>
  environment.ONETAKE_CONFIG ?? (existsSync(DEFAULT_CATALOGUE_PATH) ? DEFAULT_CATALOGUE_PATH : undefined);

const SECTION = new RegExp(`^["']?(${Object.keys(CatalogueFile.shape).join("|")})["']? *:`, "m");

/** Only around a key do these marks break a file. Comments and Chinese descriptions are full of them. */
const ODD_KEY = /^[ \t]*[^\s:#：]*(?::?[\u00a0\u3000]|：)/m;

export function parseCatalogue(text: string): CatalogueFile {
  const yaml = unfence(text, (before) => SECTION.test(before)).replace(/\r(?!\n)/g, "\n");
  let content: unknown;
  try {
    content = parse(yaml, { merge: true });
  } catch (error) {
    // Only the first line: the rest quotes the file, where someone may have pasted a key.
    const cause = (error as Error).message.replace(/:?\n.*/s, "");
    const oddSpace = ODD_KEY.test(yaml)
      ? " The file has a full-width colon or a special space; YAML needs plain ones."
      : "";
    throw new SetupError(`${cause}.${oddSpace}`);
  }
  return parseSettings(CatalogueFile, content ?? {});
}
