/** Takes the marks off a paragraph of Markdown. Scripts, prose and the built-in voices all read it through this. */
import type { Unread } from "@onetake/contracts";
import MarkdownIt, { type Token } from "markdown-it";

/** In 2*3*4, (a)*(b) and 138****8000 the stars belong to the text. */
const LITERAL_STARS = /(?<=[\d)])\*(?=[\d(])|(?<=\d)\*{1,12}(?=\d)/y;

/** Markdown does not see `**旁白：**天亮了` as bold, and people do. Only `f**k` and `2 ** 3` keep their stars. */
const UNPAIRED_BOLD = /(?<![a-z\d*]|\d (?=\*\* \d))\*{2,}|(?<!\*|\d (?=\*\* \d))\*{2,}(?![a-z\d*])/gi;
const UNPAIRED_ITALIC = /\*([^\s*][^*\n]{0,200}[，。：！？”）》」])\*/g;

/** HTML that only formats, and the SSML that scripts are written with. */
export const MARKUP_NAMES =
  "a|b|i|u|em|strong|mark|center|p|span|div|img|br|sup|sub|small|font|h[1-6]|hr|section|blockquote|details|summary|ruby|speak|emphasis|prosody|say-as|lang|phoneme";
const MARKUP = new RegExp(String.raw`^<(?:!--|/?(?:${MARKUP_NAMES})(?:\s+[\w:-]+=[^>]*)?\s*/?>)`, "i");

/** People indent paragraphs, and write `[Ana]: Hello` and `[Ana](softly)`. None of these is code or a link. */
export function markdownParser(preset: "default" | "commonmark" = "default"): MarkdownIt {
  const parser = new MarkdownIt(preset, { html: true }).enable("strikethrough").disable(["code", "html_block"]);
  parser.validateLink = (address) =>
    /^(?:[a-z]+:\/\/|mailto:|data:|www\.|[/#]|\.\.?\/)|\.[a-z\d]{2,4}(?:[#?].*)?$/i.test(address);
  parser.inline.ruler.before("emphasis", "literal_stars", (state, isSilent) => {
    LITERAL_STARS.lastIndex = state.pos;
    const [stars] = LITERAL_STARS.exec(state.src) ?? [];
    if (!stars) return false;
    if (!isSilent) state.pending += stars;
    state.pos += stars.length;
    return true;
  });
  return parser;
}

export interface Words {
  /** A line break that only wraps is one line feed, and one that is meant is two. */
  text: string;
  hidden: Unread[];
}

interface Options {
  /** Whether italics between these two texts are a direction, which is then put in brackets. */
  isDirection?: (inside: string, before: string, after: string) => boolean;
  /** Where nothing could list them as not read, struck words, pictures' descriptions and tags are read. */
  hidesNoWords?: boolean;
}

const LINKS = new MarkdownIt("zero");
const decoded = (address: string | null): string =>
  address?.startsWith("data:") ? "" : LINKS.normalizeLinkText(address ?? "");

export function flatten(tokens: Token[], { isDirection, hidesNoWords }: Options = {}): Words {
  const [parts, hidden]: [string[], Unread[]] = [[], []];
  const hide = (reason: Unread["reason"], ...texts: (string | null)[]): void =>
    void hidden.push(...texts.flatMap((text) => (text ? { text, reason } : [])));
  const textAt = (at: number): string => (tokens[at]?.type === "text" ? tokens[at].content : "");
  /** Where each struck passage that is still open began. */
  const struckFrom: number[] = [];
  for (let at = 0; at < tokens.length; at++) {
    const token = tokens[at] as Token;
    const { type, content, markup } = token;
    const [before, inside, after] = [textAt(at - 1).slice(-3), textAt(at + 1), textAt(at + 3)];
    const isSpan = inside !== "" && type.endsWith("_open") && tokens[at + 2]?.type === type.replace("_open", "_close");
    // These are the signs of a*b*c, the stars of "f*ck this sh*t", and the drawl of 好~~的~~.
    const isLiteral =
      type === "em_open"
        ? /\w$/.test(before) && /^\w/.test(after) && /^\w$|^\w.*\s/.test(inside)
        : type === "s_open" && /\S$/.test(before);
    if (isSpan && (isLiteral || (type === "em_open" && isDirection?.(inside, before, after)))) {
      parts.push(isLiteral ? markup + inside + markup : `[${inside}]`);
      at += 2;
    } else if (type === "s_open") struckFrom.push(parts.length);
    else if (type === "s_close" && !hidesNoWords)
      hide("struck", parts.splice(struckFrom.pop() ?? parts.length).join(""));
    else if (type === "link_open" && markup !== "autolink")
      hide("address", decoded(token.attrGet("href")), token.attrGet("title"));
    else if (type === "image" && !hidesNoWords)
      hide("picture", content, decoded(token.attrGet("src")), token.attrGet("title"));
    else if (type === "html_inline" && MARKUP.test(content) && !hidesNoWords) {
      hide(content.startsWith("<!--") ? "comment" : "mark", content);
      if (/^<br/i.test(content)) parts.push("\n\n");
    } else parts.push({ softbreak: "\n", hardbreak: "\n\n" }[type] ?? content);
  }
  return { text: parts.join("").replace(UNPAIRED_BOLD, "").replace(UNPAIRED_ITALIC, "$1"), hidden };
}
