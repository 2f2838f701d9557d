/** For a voice that would say the marks aloud. No word is left out, since nothing here could list it. */
import type { Token } from "markdown-it";
import { flatten, markdownParser } from "./inline.ts";

/** markdown-it drops whatever is nested deeper than this. */
const DEEPEST = 99;

const parser = markdownParser().disable("reference");

const inlineWords = ({ children }: Token): string => flatten(children ?? [], { hidesNoWords: true }).text;

/** A row is read from its line, because the parser drops the cells that have no heading. */
function rowWords(line: string): string {
  const cells = line.split(/(?<!\\)\|/).filter((cell) => cell.trim());
  return cells.map((cell) => parser.parseInline(cell.trim(), {}).map(inlineWords).join("")).join(", ");
}

/** The words that a reader of the rendered page sees. Blocks are parted by a blank line, where eSpeak NG pauses. */
export function withoutMarkdown(text: string): string {
  const tokens = parser.parse(text, {});
  if (tokens.some((token) => token.level >= DEEPEST)) return text;

  const lines = text.split(/\r\n?|\n/);
  const blocks: string[] = [];
  let inTable = false;
  for (const token of tokens) {
    if (token.tag === "table") inTable = token.nesting > 0;
    else if (token.type === "tr_open" && token.map) blocks.push(rowWords(lines[token.map[0]] ?? ""));
    else if (token.type === "list_item_open" && token.info) blocks.push(`${token.info}.`);
    else if (token.type === "fence") blocks.push(token.content || token.info);
    else if (token.type === "inline" && !inTable) blocks.push(inlineWords(token).replace(/^\[[ xX]\] /, ""));
  }
  const words = blocks.join("\n\n");
  return words.trim() ? words : text;
}
