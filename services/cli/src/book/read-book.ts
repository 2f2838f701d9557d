/** Reads a manuscript into its headings and paragraphs. */
import { extname } from "node:path";
import { readTextFile, SetupError, splitFrontMatter } from "@onetake/config";
import { FrontMatter, label } from "@onetake/contracts";
import MarkdownIt, { type Token } from "markdown-it";
import { z } from "zod";
import { type Block, isChapterTitle } from "./chapters.ts";
import { paragraphsOf } from "./paragraphs.ts";

const name = label(200).optional();

// Other programs write `emotion` and `instructions` too, and taking theirs would have a whole book bought again.
const Settings = FrontMatter.omit({ emotion: true, instructions: true }).extend({
  voice: name,
  title: name,
  author: name,
});
const OTHER_NAMES: Record<string, string> = { 书名: "title", 标题: "title", 作者: "author", 音色: "voice" };

/** Other programs keep their own settings in a manuscript. Those are dropped, and one that looks like a slip for ours is refused. */
function onlyOurs(settings: unknown): unknown {
  if (typeof settings !== "object" || !settings) return settings;
  const ours = Object.keys(Settings.shape);
  const entries = Object.entries(settings).flatMap(([given, value]: [string, unknown]) => {
    const key = OTHER_NAMES[given] ?? ours.find((each) => each.toLowerCase() === given.toLowerCase()) ?? given;
    const isOurs =
      key === "tags"
        ? typeof value === "object" && !Array.isArray(value)
        : ours.some((each) => each.startsWith(key.toLowerCase()) || each === key);
    return isOurs ? [[key, value]] : [];
  });
  return Object.fromEntries(entries);
}

const BookSettings = z
  .preprocess(onlyOurs, Settings)
  .refine(({ voices = {} }) => Object.keys(voices).length <= 1, {
    path: ["voices"],
    message: "may name only one, since a book has one reader",
  })
  .transform(({ voices = {}, ...settings }) => ({ voice: Object.values(voices)[0] ?? undefined, ...settings }));
export type BookSettings = Partial<z.infer<typeof BookSettings>>;

export async function readBook(path: string, encoding: string): Promise<{ blocks: Block[]; settings: BookSettings }> {
  const extension = extname(path).toLowerCase();
  if (extension === ".docx") return { blocks: await (await import("./read-docx.ts")).readDocx(path), settings: {} };
  if ([".epub", ".html", ".htm", ".mobi"].includes(extension))
    throw new SetupError(`Cannot read ${path}. Save the book as .txt, .md or .docx.`);
  const { settings, body } = splitFrontMatter(readTextFile(path, encoding), BookSettings, { takesAnyKeys: true });
  const isMarkdown = [".md", ".markdown"].includes(extension) || /^#{1,3} \S/m.test(body);
  return { blocks: isMarkdown ? markdownBlocks(body) : plainBlocks(body), settings };
}

const plainBlocks = (text: string): Block[] =>
  paragraphsOf(text, isChapterTitle).map((paragraph) => ({ text: paragraph }));

// People indent paragraphs, and begin them with `[Note]: …`. Neither is code or a link.
const reader = new MarkdownIt({ html: true }).disable(["code", "reference", "html_block"]);
reader.validateLink = (address) => /^(?:[a-z]+:|www\.|[/#.])|\.[a-z\d]{2,4}$/i.test(address);

const MARKUP_TAG =
  /^<(?:!--|\/?(?:a|b|i|u|em|strong|center|p|span|div|img|sup|sub|small|font|h[1-6]|hr|section|blockquote)\b(?:\s+\w+=[^>]*)?\s*\/?>)/i;

const UNREAD = /<!--(?:(?!<!--)[^])*?-->|<(style|script)\b[^<]*<\/\1>|\[\^[\w-]{1,20}\]:?/gi;

function wordsOf(tokens: Token[]): string {
  const textAt = (at: number): string => tokens[at]?.content ?? "";
  /** The stars of `2*3*4` and `sh*t` are no emphasis. */
  const isInWord = (at: number): boolean => /[a-z\d]$/i.test(textAt(at - 1)) && /^[a-z\d]/i.test(textAt(at + 1));
  // The tildes of `好~~的~~` are a drawl, and strike nothing out.
  const isStruck = (at: number): boolean => tokens[at - 1]?.type === "s_open" && !/\S$/.test(textAt(at - 2));
  const wordsAt = ({ type, content, markup }: Token, at: number): string => {
    if (type === "hardbreak" || (type === "html_inline" && /^<br\b/i.test(content))) return "\n\n";
    if (type === "softbreak") return "\n";
    if (type.startsWith("em_")) return isInWord(at) ? markup : "";
    return type === "image" || (type === "html_inline" && MARKUP_TAG.test(content)) || isStruck(at) ? "" : content;
  };
  return tokens.map(wordsAt).join("");
}

function markdownBlocks(markdown: string): Block[] {
  const tokens = reader.parse(markdown.replace(UNREAD, ""), {});
  return tokens.flatMap(({ type, content, children }, at): Block[] => {
    if (type === "fence") return plainBlocks(content);
    if (type !== "inline") return [];
    // Markdown does not see `**注意：**这里` as bold, and people do.
    const text = wordsOf(children ?? []).replace(/\*{2,}(?=\p{sc=Han})|(?<=[\p{sc=Han}，。！？：])\*{2,}/gu, "");
    const [item, opening] = [tokens[at - 2], tokens[at - 1]];
    // A rule under a paragraph is a change of scene, and Markdown would make the paragraph a heading.
    const isHeading =
      opening?.type === "heading_open" && (opening.markup.startsWith("#") || !/\n|[.。！？!?”"]$/.test(text));
    if (isHeading) return [{ text: text.replace(/\s+/g, " ").trim(), level: Number(opening.tag.slice(1)) }];
    return plainBlocks(item?.type === "list_item_open" && item.info ? `${item.info}. ${text}` : text);
  });
}
