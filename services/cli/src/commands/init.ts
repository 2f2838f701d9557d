import { writeFileSync } from "node:fs";
import { STARTER_NAMES, starterCatalogue } from "@onetake/catalogue";
import { DEFAULT_CATALOGUE_PATH, parseCatalogue, parseSettings, readVariables, SetupError } from "@onetake/config";
import { z } from "zod";

export function init(providers: string[], { region }: { region?: string }): void {
  const yaml = starterCatalogue(
    providers.map((name) => parseSettings(z.enum(STARTER_NAMES), name.toLowerCase(), "The provider")),
    { inChina: region === "china" },
  );
  const path = readVariables().ONETAKE_CONFIG ?? DEFAULT_CATALOGUE_PATH;
  try {
    writeFileSync(path, yaml, { flag: "wx" });
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    throw new SetupError(
      code === "EEXIST" ? `${path} exists already, and was left alone. Move it away to start anew.` : message,
    );
  }
  const keys = Object.values(parseCatalogue(yaml).providers).flatMap(({ apiKeyEnv }) => apiKeyEnv ?? []);
  const setKeys = keys.length > 0 ? `, set ${keys.join(" and ")} (in .env, if you like)` : "";
  console.log(`Wrote ${path}. Read its comments${setKeys}, then run: onetake up`);
}
