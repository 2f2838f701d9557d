/** The YAML between two `---` lines at the top of a script or a book. */
import { FrontMatter } from "@onetake/contracts";
import { parseSettings, parseYaml, SetupError } from "@onetake/input";
import { isScalar, type visitor } from "yaml";
import type { z } from "zod";

const BLOCK = /^\s*---[ \t]*(?:\r\n?|\n)([^]*?)^(?:---|\.\.\.)[ \t]*$/my;

/** A script may begin with a rule too, and `Ana: Hello` is as good as YAML. Only a setting's name tells them apart. */
const SETTING = new RegExp(
  `^["']?(?:${Object.keys(FrontMatter.shape).join("|")}|voice|title|author|date|created|layout|description|categories|aliases|draft|slug)["']? *[:：]`,
  "im",
);

/** A book has no speakers, so there any short name before a colon is a setting. */
const ANY_SETTING = /^\s*[\p{L}_-]{1,20}:\s/u;

const NUMERIC = new Set(["speed", "gapSeconds", "loudness"]);

/** `title: 1984` and `album: 1.10` are text, just as they were typed. */
const keepingText: visitor = {
  Pair(_, { key, value }) {
    if (!isScalar(key) || !isScalar(value) || value.value === null || NUMERIC.has(String(key.value))) return;
    // To YAML, the end of `Episode #13` is a comment.
    value.value =
      value.type === "PLAIN" && /^\d/.test(value.comment ?? "") ? `${value.source} #${value.comment}` : value.source;
  },
};

/** A Chinese keyboard types `voices: { 阿青：guest_zh，老周：narrator_zh }`. */
const withPlainMarks = (yaml: string): string =>
  yaml.replace(/^voices: *\{.*/m, (line) => line.replaceAll("：", ": ").replaceAll("，", ", "));

function findBlock(text: string, takesAnyKeys = false): { whole: string; yaml: string } | undefined {
  BLOCK.lastIndex = 0;
  const [whole, yaml] = BLOCK.exec(text) ?? [];
  return whole && yaml && (SETTING.test(yaml) || (takesAnyKeys && ANY_SETTING.test(yaml)))
    ? { whole, yaml }
    : undefined;
}

export const hasFrontMatter = (text: string): boolean => findBlock(text) !== undefined;

/** The body keeps its line numbers. */
export function splitFrontMatter<Schema extends z.ZodType>(
  text: string,
  schema: Schema,
  { takesAnyKeys = false } = {},
): { settings: z.output<Schema>; body: string } {
  const { whole = "", yaml } = findBlock(text, takesAnyKeys) ?? {};
  if (!whole && /^\s*---\s*[\r\n](?:voices?|tags|pronunciations|title):/.test(text))
    throw new SetupError("The front matter has no end. Close it with a line of ---.");
  if (/^[ \t]*[^\s:#：]+：/m.test(yaml ?? ""))
    throw new SetupError(
      "The front matter has a full-width colon after a name. Write a plain one and a space, as in `voices: `.",
    );
  const body = whole.replace(/[^\r\n]+/g, "") + text.slice(whole.length);
  try {
    // The fences become blank lines, so that the library's line numbers are the file's.
    const content =
      yaml === undefined
        ? {}
        : parseYaml(withPlainMarks(whole).replace(/^[ \t]*(?:---|\.\.\.)[ \t]*$/gm, ""), keepingText);
    return { settings: parseSettings(schema, content ?? {}), body };
  } catch (error) {
    if (!(error instanceof SetupError)) throw error;
    const remedy = error.message.includes("Nested mappings") ? " Put a value that has a colon in quotes." : "";
    throw new SetupError(`In the front matter: ${error.message}${remedy}`);
  }
}
