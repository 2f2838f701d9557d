/** The YAML between two `---` lines at the top of a script or a book. */
import { FrontMatter } from "@onetake/contracts";
import { parseSettings, parseYaml, SetupError } from "@onetake/input";
import { isScalar, type visitor } from "yaml";
import type { z } from "zod";

const BLOCK = /^\s*---[ \t]*(?:\r\n?|\n)([^]*?)^(?:---|\.\.\.)[ \t]*$/my;

const NAMES = `${Object.keys(FrontMatter.shape).join("|")}|voice|title|author|date|created|layout|description|categories|aliases|draft|slug`;
const settingNamed = (names: string, flags: string): RegExp => new RegExp(`^["']?(?:${names})["']? *[:：]`, flags);
const SETTING = settingNamed(NAMES, "im");

/** A text may begin with a rule too, so each kind of text has its own signs of settings. */
const SIGNS = {
  /** `Ana: Hello` is as good as YAML, and only a setting's name tells them apart. */
  script: [SETTING],
  /** There are no speakers, so any short name before a colon is a setting. */
  book: [SETTING, /^\s*[\p{L}_-]{1,20}:\s/u],
  /** Rules part its pages, and the first of those may say `Date: 3 March` and `Place: Kyoto`. */
  article: [settingNamed(NAMES, "m"), settingNamed("title", "im"), new RegExp(`^(?:(?:${NAMES}):.*[\\r\\n]+)+$`, "i")],
};
type TextKind = keyof typeof SIGNS;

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
  yaml.replace(/^(?:voices|characters): *\{.*/gm, (line) => line.replaceAll("：", ": ").replaceAll("，", ", "));

function findBlock(text: string, kind: TextKind): { whole: string; yaml: string } | undefined {
  BLOCK.lastIndex = 0;
  const [whole, yaml] = BLOCK.exec(text) ?? [];
  return whole && yaml && SIGNS[kind].some((sign) => sign.test(yaml)) ? { whole, yaml } : undefined;
}

export const hasFrontMatter = (text: string): boolean => findBlock(text, "script") !== undefined;

/** The body keeps its line numbers. */
export function splitFrontMatter<Schema extends z.ZodType>(
  text: string,
  schema: Schema,
  kind: TextKind = "script",
): { settings: z.output<Schema>; body: string; yaml?: string } {
  const { whole = "", yaml } = findBlock(text, kind) ?? {};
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
    return { settings: parseSettings(schema, content ?? {}), body, yaml };
  } catch (error) {
    if (!(error instanceof SetupError)) throw error;
    const remedy = error.message.includes("Nested mappings") ? " Put a value that has a colon in quotes." : "";
    throw new SetupError(`In the front matter: ${error.message}${remedy}`);
  }
}
