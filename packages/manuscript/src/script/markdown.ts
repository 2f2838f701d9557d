/** Takes the Markdown off one line. Lines are read apart, since to Markdown a `---` would make the turn above it a heading. */
import type { Token } from "markdown-it";
import { flatten, markdownParser } from "../markdown/inline.ts";
import { isManner } from "./directions.ts";

export interface PlainLine {
  shape: "text" | "heading" | "rule" | "fence" | "table";
  text: string;
  /** How the line stands out: by a heading's level, by starting in bold, or by being wholly bold or italic. */
  level?: string;
  boldStart?: string;
  wholly?: "bold" | "italic";
  /** Words that the marks held, such as a link's address or an item's number. */
  hidden: string[];
}

const HAS_MARKS = /[*_`~<&\\]|\]\(|^(?:[-+>#=|]|\d+[.)])/;
const ENDS_SENTENCE = /(?:^|[.!?…:。！？：\])）】"”])\s*$/;

/** A longer number before a full stop is a year or a figure that ends a sentence. */
const LONGEST_ITEM_NUMBER = 3;

const reader = markdownParser("commonmark").disable("reference");

/** As in `*laughs* Is it?` */
const isDirection = (inside: string, before: string, after: string): boolean =>
  isManner(inside) && ENDS_SENTENCE.test(before) && !/^\s*\p{Ll}/u.test(after);

export function readMarkdown(line: string): PlainLine {
  if (!HAS_MARKS.test(line)) return { shape: "text", text: line, hidden: [] };
  if (/^\|.*\|$/.test(line)) return { shape: "table", text: line, hidden: [] };
  const blocks = reader.parse(line, {});
  const find = (type: string): Token | undefined => blocks.find((token) => token.type === type);
  const fence = find("fence");
  if (fence) return { shape: "fence", text: "", hidden: [fence.info] };
  if (find("hr") || /^={3,}$/.test(line)) return { shape: "rule", text: "", hidden: [] };

  const numbers = blocks.flatMap(({ type, info }) => (type === "list_item_open" ? info : []));
  const isList = numbers.every(({ length }) => length <= LONGEST_ITEM_NUMBER);
  // Marks with nothing under them, or nested past the library's limit, are left as they are.
  const inline = (isList && find("inline")) || reader.parseInline(line, {})[0];
  const content = inline?.content ?? "";
  const plain = flatten(inline?.children ?? [], { isDirection });
  const level = find("heading_open")?.tag;
  const [, marks] = /^(\*{1,3}|_{1,3})[^*_]+\1$/.exec(content) ?? [];
  return {
    shape: level ? "heading" : "text",
    text: plain.text,
    level,
    boldStart: /^(\*\*|__)[*_]?([^*_]+)[*_]?\1/.exec(content)?.[2],
    wholly: marks === undefined ? undefined : marks.length === 1 ? "italic" : "bold",
    hidden: [...(isList && find("inline") ? numbers : []), ...plain.hidden.map(({ text }) => text)],
  };
}
