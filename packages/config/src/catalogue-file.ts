import { existsSync } from "node:fs";
import { parseSettings, parseYaml, unfence } from "@onetake/input";
import { isScalar, isSeq, type visitor } from "yaml";
import { CatalogueFile } from "./catalogue-schema.ts";
import type { Environment } from "./environment.ts";

export const DEFAULT_CATALOGUE_PATH = "onetake.yaml";

/** A path that was asked for must exist; the default one need not. */
export const findCatalogue = (environment: Environment): string | undefined =>
  environment.ONETAKE_CONFIG ?? (existsSync(DEFAULT_CATALOGUE_PATH) ? DEFAULT_CATALOGUE_PATH : undefined);

const SECTION = new RegExp(`^["']?(${Object.keys(CatalogueFile.shape).join("|")})["']? *:`, "m");

/** A program's arguments are text, so `007` and `1.10` stay. A number that would lose digits is refused. */
const keepingAsTyped: visitor = {
  Pair(_, { key, value }) {
    const words = isScalar(key) && key.value === "run" && isSeq(value) ? value.items : [];
    for (const word of words.filter(isScalar)) word.value = word.source;
  },
  Scalar(_, { value, source = "" }) {
    if (typeof value === "number" && /^-?\d+$/.test(source) && !Number.isSafeInteger(value))
      throw new Error("A number has over 15 digits, and would lose some. Put it in quotes");
  },
};

export const parseCatalogue = (text: string): CatalogueFile =>
  parseSettings(
    CatalogueFile,
    parseYaml(
      unfence(text, (before) => SECTION.test(before)),
      keepingAsTyped,
    ) ?? {},
  );
