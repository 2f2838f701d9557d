/** The one way from a file to its words, for every command and for Studio. */
import { extname } from "node:path";
import { stripVTControlCharacters } from "node:util";
import type { FrontMatter, Unread } from "@onetake/contracts";
import { decodeText, SetupError } from "@onetake/input";
import { readDocx } from "./formats/docx.ts";
import { readEpub } from "./formats/epub.ts";
import { leaveOutGutenberg } from "./formats/gutenberg.ts";
import { looksLikeMarkdown, readMarkdown } from "./formats/markdown.ts";
import { readPlain } from "./formats/plain.ts";
import { splitFrontMatter } from "./front-matter.ts";
import type { Manuscript, Source } from "./manuscript.ts";
import { BookSettings, ScriptSettings } from "./settings.ts";

const PACKED_FORMATS = new Map([
  [".docx", readDocx],
  [".epub", readEpub],
]);

const packedReaderOf = ({ name }: Source): ((source: Source) => Promise<Manuscript>) | undefined =>
  PACKED_FORMATS.get(extname(name).toLowerCase());

function textOf({ name, bytes, encoding }: Source): string {
  if (/\.(?:x?html?|mobi|azw3?|fb2)$/i.test(name))
    throw new SetupError(`Cannot read ${name}. Save it as .txt, .md, .docx or .epub.`);
  // Text that was copied from a terminal may have its colours.
  return stripVTControlCharacters(decodeText(name, bytes, encoding));
}

const readText = (text: string, name = ""): Manuscript =>
  /\.(?:md|markdown)$/i.test(name) || looksLikeMarkdown(text) ? readMarkdown(text) : readPlain(text);

export async function readManuscript(source: Source): Promise<{ manuscript: Manuscript; settings: BookSettings }> {
  const packed = await packedReaderOf(source)?.(source);
  const { settings, body, yaml = "" } = splitFrontMatter(packed ? "" : textOf(source), BookSettings, "book");
  const manuscript = packed ?? readText(body, source.name);
  manuscript.leaveOut(yaml, "front matter");
  leaveOutGutenberg(manuscript);
  return { manuscript, settings };
}

/** A file as the `script` of a dialogue. A text file keeps its lines, so that a mistake is named by its own line. */
export async function readScript(source: Source): Promise<{ script: string; settings: FrontMatter; unread: Unread[] }> {
  const packed = await packedReaderOf(source)?.(source);
  const lines = packed?.blocks.map(({ text, level }) =>
    level === undefined ? text : `${"#".repeat(Math.min(level || 1, 6))} ${text}`,
  );
  const { settings, body: script } = splitFrontMatter(lines?.join("\n") ?? textOf(source), ScriptSettings);
  return { script, settings, unread: packed?.unread ?? [] };
}

/** An article as the `script` of prose. Each paragraph stands on the line where it began. */
export function proseOf(article: string): string {
  const lines: string[] = [];
  for (const { text, line = 0 } of readText(article).blocks) lines[Math.max(line - 1, lines.length)] = text;
  return Array.from(lines, (text = "") => text).join("\n");
}

/** A typed text as one speech. It stays just as it is, unless it is plainly Markdown. */
export function wordsOf(text: string): { text: string; unread: Unread[] } {
  if (!looksLikeMarkdown(text)) return { text, unread: [] };
  const { blocks, unread } = readMarkdown(text);
  return { text: blocks.map((block) => block.text).join("\n"), unread };
}
