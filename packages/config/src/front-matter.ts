/** The YAML between two `---` lines at the top of a script or a book. */
import { FrontMatter } from "@onetake/contracts";
import { isScalar, type visitor } from "yaml";
import type { z } from "zod";
import { parseSettings, SetupError } from "./setup-error.ts";
import { parseYaml } from "./yaml.ts";

const BLOCK = /^\s*---[ \t]*(?:\r\n?|\n)([^]*?)^(?:---|\.\.\.)[ \t]*$/my;

/** A script may begin with a rule too, and `Ana: Hello` is as good as YAML. Only a setting's name tells them apart. */
const SETTING = new RegExp(`^["']?(?:${Object.keys(FrontMatter.shape).join("|")}|voice|title|author)["']? *[:：]`, "m");

const NUMERIC = new Set(["speed", "gapSeconds", "loudness"]);

/** `title: 1984` and `album: 1.10` are text, just as they were typed. */
const keepingText: visitor = {
  Pair(_, { key, value }) {
    if (isScalar(key) && isScalar(value) && value.value !== null && !NUMERIC.has(String(key.value)))
      value.value = value.source;
  },
};

function findBlock(text: string): { whole: string; yaml: string } | undefined {
  BLOCK.lastIndex = 0;
  const [whole, yaml] = BLOCK.exec(text) ?? [];
  return whole && yaml && SETTING.test(yaml) ? { whole, yaml } : undefined;
}

export const hasFrontMatter = (text: string): boolean => findBlock(text) !== undefined;

/** The body keeps its line numbers. */
export function splitFrontMatter<Schema extends z.ZodType>(
  text: string,
  schema: Schema,
): { settings: z.output<Schema>; body: string } {
  const { whole = "", yaml } = findBlock(text) ?? {};
  const body = whole.replace(/[^\r\n]+/g, "") + text.slice(whole.length);
  try {
    // The fences become blank lines, so that the library's line numbers are the file's.
    const content =
      yaml === undefined ? {} : parseYaml(whole.replace(/^[ \t]*(?:---|\.\.\.)[ \t]*$/gm, ""), keepingText);
    return { settings: parseSettings(schema, content ?? {}), body };
  } catch (error) {
    throw error instanceof SetupError ? new SetupError(`In the front matter: ${error.message}`) : error;
  }
}
