/** Reads Markdown that is to be seen, and not heard: it keeps its emphasis, lists, quotations and code, and HTML is only text. */
import { SetupError } from "@onetake/input";
import type { Token } from "markdown-it";
import { isSentence } from "../book/numbers.ts";
import { splitFrontMatter } from "../front-matter.ts";
import { markdownParser } from "../markdown/inline.ts";
import { ArticleSettings } from "../settings.ts";
import { withSpacedHeadings } from "./markdown.ts";

export type Style = Partial<Record<"isStrong" | "isEmphasised" | "isStruck" | "isCode", boolean>>;
export type Run = Style & { text: string };

export interface ArticleBlock {
  kind: "heading" | "paragraph" | "code" | "rule";
  line: number;
  runs: Run[];
  level?: number;
  /** The quotations and the items of lists that it lies in, outermost first. Only an item's first block has its marker. */
  nesting: ("quotation" | { marker?: string })[];
}

export interface Article {
  title?: ArticleBlock;
  blocks: ArticleBlock[];
}

const parser = markdownParser().set({ html: false });

const STYLES: Record<string, keyof Style> = { strong: "isStrong", em: "isEmphasised", s: "isStruck" };

/** Markdown does not see `**注意：**别忘了` as bold, and editors add `==this==`. */
const ALSO_STRONG =
  /\*\*(?=[^\s*，。])([^*\n]{1,500}[：，。！？”）》」]|[“（《「][^*\n]{1,500})\*\*|(?<![=\w])==(?=[^\s=])([^=\n]{1,500})(?<=\S)==(?![=\w])/;

const LONGEST_PLAIN_TITLE = 60;

/** An editor has wrapped a paragraph whose long line breaks off between two words in small letters. */
const WRAPPED = /^.{65,}[a-z,]\n[a-z]/m;

/** Even there, the break after a short line that ends a sentence is the writer's own. */
const ENDS_EARLY = /^.{0,40}[.!?:]\s*$/;

const TASK = /^\[([ xX])\] /;

const textOf = (runs: Run[]): string => runs.map(({ text }) => text).join("");
const withoutScheme = (address: string): string => address.replace(/^[a-z]+:(?:\/\/)?|\/$/g, "");

const refusal = (line: number, words: string): SetupError => new SetupError(`line ${line} ${words}`);

function runsIn({ children, content: source }: Token, firstLine: number): Run[] {
  const wrappedLines = WRAPPED.test(source) ? source.split("\n") : [];
  let line = firstLine;
  const runs: Run[] = [];
  const depths = { isStrong: 0, isEmphasised: 0, isStruck: 0 };
  const add = (text = "", own?: Style): void =>
    void (
      text &&
      runs.push({
        text,
        isStrong: depths.isStrong > 0,
        isEmphasised: depths.isEmphasised > 0,
        isStruck: depths.isStruck > 0,
        ...own,
      })
    );
  let link = { address: "", title: "", from: 0 };
  let isDrawl = false;
  for (const token of children ?? []) {
    const { type, tag, content, nesting } = token;
    const style = STYLES[tag] as keyof typeof depths | undefined;
    const isWrapped = wrappedLines.length > 0 && !ENDS_EARLY.test(wrappedLines[line - firstLine] ?? "");
    if (type.endsWith("break")) line += 1;
    // In 好吃~~下次还来~~ the marks are a drawl, and striking the words would say the opposite.
    if (type === "s_open") isDrawl = /\S$/.test(runs.at(-1)?.text ?? "");
    if (tag === "s" && isDrawl) add(token.markup);
    else if (style) depths[style] += nesting;
    else if (type === "image" || (type === "text" && content.includes("![[") && !source.includes("\\![[")))
      throw refusal(line, "has a picture, which a card cannot hold; remove it, or make it the background");
    else if (type === "link_open")
      link = {
        address: parser.normalizeLinkText(token.attrGet("href") ?? ""),
        title: token.attrGet("title") ?? "",
        from: runs.length,
      };
    // Nobody can click a picture, so a link shows where it leads.
    else if (type === "link_close") {
      const isShown = withoutScheme(link.address) === withoutScheme(textOf(runs.slice(link.from)));
      const facts = [link.title, !isShown && link.address].filter(Boolean).join(", ");
      add(facts && ` (${facts})`);
    } else if (type === "code_inline") add(content, { isCode: true });
    else if (type === "softbreak" && isWrapped) add(" ");
    else if (type.endsWith("break")) add("\n");
    else content.split(ALSO_STRONG).forEach((part, place) => add(part, place % 3 > 0 ? { isStrong: true } : {}));
  }
  return runs;
}

/** Markdown shows nothing of a line such as `[1]: https://example.com` that no link uses. It names a source, so here it is text. */
function tokensOf(markdown: string): Token[] {
  const found: { references?: Record<string, { href: string }> } = {};
  const tokens = parser.parse(markdown, found);
  const unused = new Set(Object.values(found.references ?? {}).map(({ href }) => href));
  for (const token of tokens.flatMap(({ children }) => children ?? []))
    unused.delete(token.attrGet("href") ?? token.attrGet("src") ?? "");
  // `[//]: # (…)` is how a comment is written.
  unused.delete("#");
  if (unused.size === 0) return tokens;
  const strict = markdownParser().set({ html: false });
  strict.validateLink = (address) => !unused.has(address) && parser.validateLink(address);
  return strict.parse(markdown, {});
}

function blocksIn(markdown: string): ArticleBlock[] {
  const tokens = tokensOf(withSpacedHeadings(markdown));
  const lines = markdown.split(/\r\n?|\n/);
  const blocks: ArticleBlock[] = [];
  let nesting: ArticleBlock["nesting"] = [];
  /** The last item of each list that is open. */
  const items: { typed?: string; number?: number }[] = [];
  let line = 1;
  function add(kind: ArticleBlock["kind"], runs: Run[], level?: number): void {
    blocks.push({ kind, line, runs, level, nesting });
    nesting = nesting.map((each) => (each === "quotation" ? each : {}));
  }
  for (const [at, token] of tokens.entries()) {
    const { type, content } = token;
    line = token.map ? token.map[0] + 1 : line;
    if (type === "table_open") throw refusal(line, "begins a table, which a card cannot hold; write it as a list");
    // The parser passes over whatever lies deeper than it reads.
    if (nesting.length > 8) throw refusal(line, "is nested too deeply for a card");
    if (type.endsWith("_list_open")) items.push({});
    else if (type.endsWith("_list_close")) items.pop();
    else if (type === "list_item_open") {
      // The numbers are the writer's own, but a list that has one number on every item counts on.
      const { typed, number: last = 0 } = items.pop() ?? {};
      const number = token.info === typed ? last + 1 : Number(token.info);
      items.push({ typed: token.info, number });
      const words = tokens[at + 2]?.children?.[0];
      const [box, tick] = (!token.info && words?.type === "text" && TASK.exec(words.content)) || [];
      if (words && box) words.content = words.content.slice(box.length);
      const bullet = !box ? "•" : tick === " " ? "□" : "✓";
      nesting = [...nesting, { marker: token.info ? `${number}${token.markup}` : bullet }];
      if (tokens[at + 1]?.type === "list_item_close") add("paragraph", []);
    } else if (type === "blockquote_open") nesting = [...nesting, "quotation"];
    else if (type === "list_item_close" || type === "blockquote_close") nesting = nesting.slice(0, -1);
    else if (type === "hr") add("rule", []);
    else if (type === "fence") add("code", [{ text: content.replace(/\n$/, ""), isCode: true }]);
    else if (type === "inline") {
      const { type: opening = "", tag = "", markup, map } = tokens[at - 1] ?? {};
      const runs = runsIn(token, line);
      // A rule right under a paragraph is meant to end the page, and Markdown would make the paragraph a heading.
      if (opening === "heading_open" && markup !== "-") add("heading", runs, Number(tag.slice(1)));
      else add("paragraph", runs);
      if (markup !== "-") continue;
      // One dash or two only space the lines.
      const [dashes = ""] = /-+/.exec(lines[(map?.[1] ?? 0) - 1] ?? "") ?? [];
      if (dashes.length < 3) add("paragraph", [{ text: dashes }]);
      else add("rule", []);
    }
  }
  return blocks;
}

/** The title is the front matter's, or a first heading above all others, or a first short line that is no sentence. */
export function readArticle(text: string): Article {
  const { settings, body } = splitFrontMatter(text, ArticleSettings, "article");
  const blocks = blocksIn(body);
  const [first, ...rest] = blocks;
  const words = textOf(first?.runs ?? []);
  if (settings.title && settings.title !== words)
    return { title: { kind: "heading", line: 1, runs: [{ text: settings.title }], nesting: [] }, blocks };
  const isTitle =
    first?.kind === "heading"
      ? first.level === 1 || rest.every(({ level = Infinity }) => level > (first.level ?? 0))
      : first?.kind === "paragraph" &&
        words.length <= LONGEST_PLAIN_TITLE &&
        !/^#|\n|[.。:：]$/.test(words) &&
        !isSentence(words);
  return isTitle && first?.nesting.length === 0 ? { title: first, blocks: rest } : { blocks };
}
