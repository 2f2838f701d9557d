import { existsSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { catalogueSchema, SCHEMA_FILE, STARTER_NAMES, starterCatalogue, starterFiles } from "@onetake/catalogue";
import { DEFAULT_CATALOGUE_PATH, parseCatalogue, readVariables } from "@onetake/config";
import { parseSettings, SetupError } from "@onetake/input";
import { z } from "zod";

export const schemaText = (): string => `${JSON.stringify(catalogueSchema(), null, 2)}\n`;

export function init(providers: string[], { region }: { region?: string }): void {
  const names = providers.map((name) => parseSettings(z.enum(STARTER_NAMES), name.toLowerCase(), "The provider"));
  const yaml = starterCatalogue(names, { inChina: region === "china" });
  const path = readVariables().ONETAKE_CONFIG ?? DEFAULT_CATALOGUE_PATH;
  try {
    writeFileSync(path, yaml, { flag: "wx" });
    writeFileSync(join(dirname(path), SCHEMA_FILE), schemaText());
    for (const [name, content] of Object.entries(starterFiles(names)))
      if (!existsSync(join(dirname(path), name))) writeFileSync(join(dirname(path), name), content);
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    throw new SetupError(
      code === "EEXIST"
        ? `${path} exists already, and was left alone. Move it away, run this again, and copy back the entries that you want to keep.`
        : message,
    );
  }
  const keys = Object.values(parseCatalogue(yaml).providers).flatMap(({ apiKeyEnv }) => apiKeyEnv ?? []);
  const setKeys = keys.length > 0 ? `, set ${keys.join(" and ")} (in .env, if you like)` : "";
  console.log(`Wrote ${path}. Read its comments${setKeys}, then run: onetake up`);
}
