/** Takes the Markdown off one line. Lines are read apart, since to Markdown a `---` would make the turn above it a heading. */
import MarkdownIt, { type Token } from "markdown-it";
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
const FORMATTING_TAG = /^<\/?(?:b|i|u|em|strong|center|p|span|br|div)\b[^>]*>$/i;
const ENDS_SENTENCE = /(?:^|[.!?…:。！？：\])）】"”])\s*$/;

/** A longer number before a full stop is a year or a figure that ends a sentence. */
const LONGEST_ITEM_NUMBER = 3;

// `[Ana]: Hello` would define a link, and `[Ana](softly)` be one.
const reader = new MarkdownIt("commonmark").enable("strikethrough").disable(["reference", "html_block"]);
reader.validateLink = (address) => /^(?:[a-z]+:\/\/|mailto:|www\.|[/#])|\.[a-z\d]{2,4}$/i.test(address);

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
  const plain = flatten(inline?.children ?? []);
  const level = find("heading_open")?.tag;
  const [, marks] = /^(\*{1,3}|_{1,3})[^*_]+\1$/.exec(content) ?? [];
  return {
    shape: level ? "heading" : "text",
    text: plain.text,
    level,
    boldStart: /^(\*\*|__)[*_]?([^*_]+)[*_]?\1/.exec(content)?.[2],
    wholly: marks === undefined ? undefined : marks.length === 1 ? "italic" : "bold",
    hidden: [...(isList && find("inline") ? numbers : []), ...plain.hidden],
  };
}

function flatten(tokens: Token[]): Pick<PlainLine, "text" | "hidden"> {
  const parts: string[] = [];
  const hidden: string[] = [];
  const wordsAt = (at: number): string => (tokens[at]?.type === "text" ? tokens[at].content : "");
  for (let at = 0; at < tokens.length; at++) {
    const token = tokens[at] as Token;
    const { type, content, markup } = token;
    const [before, inside, after] = [wordsAt(at - 1).slice(-3), wordsAt(at + 1), wordsAt(at + 3)];
    const isSimpleSpan =
      inside !== "" && tokens[at + 2]?.type === type.replace("_open", "_close") && type.endsWith("_open");
    if (
      isSimpleSpan &&
      type === "em_open" &&
      isManner(inside) &&
      ENDS_SENTENCE.test(before) &&
      !/^\s*\p{Ll}/u.test(after)
    ) {
      parts.push(`[${inside}]`);
      at += 2;
    } else if (
      isSimpleSpan &&
      ((type === "em_open" && /\d$/.test(before) && /^\d/.test(inside)) || (type === "s_open" && /\S$/.test(before)))
    ) {
      // These are the signs of 2*3*4, and the drawl of 好~~的~~.
      parts.push(markup + inside + markup);
      at += 2;
    } else if (isSimpleSpan && type === "s_open") {
      hidden.push(inside);
      at += 2;
    } else if (type === "link_open" && markup !== "autolink") {
      hidden.push(reader.normalizeLinkText(token.attrGet("href") ?? ""), token.attrGet("title") ?? "");
    } else if (type === "image") {
      hidden.push(content, reader.normalizeLinkText(token.attrGet("src") ?? ""), token.attrGet("title") ?? "");
    } else if (type === "html_inline" && (content.startsWith("<!--") || FORMATTING_TAG.test(content))) {
      hidden.push(content);
      if (/^<br/i.test(content)) parts.push(" ");
    } else {
      parts.push(content);
    }
  }
  // Markdown does not see `**旁白：**天亮了` as bold, and people do. Only `f**k` keeps its stars.
  return { text: parts.join("").replace(/(?<![a-z\d*])\*{2,}|(?<!\*)\*{2,}(?![a-z\d*])/gi, ""), hidden };
}
