/** Reads a manuscript into its headings and paragraphs. */
import { extname } from "node:path";
import { readTextFile, SetupError, splitFrontMatter } from "@onetake/config";
import { FrontMatter, label } from "@onetake/contracts";
import MarkdownIt, { type Token } from "markdown-it";
import { z } from "zod";
import { type Block, isChapterTitle } from "./chapters.ts";
import { paragraphsOf } from "./paragraphs.ts";

const name = label(200).optional();

/** Other programs keep their own settings in a manuscript's front matter, so unknown ones are let be. */
const BookSettings = z.object({ ...FrontMatter.omit({ voices: true }).shape, voice: name, title: name, author: name });
export type BookSettings = z.infer<typeof BookSettings>;

export async function readBook(path: string, encoding: string): Promise<{ blocks: Block[]; settings: BookSettings }> {
  const extension = extname(path).toLowerCase();
  if (extension === ".docx") return { blocks: await (await import("./read-docx.ts")).readDocx(path), settings: {} };
  if ([".epub", ".html", ".htm", ".mobi"].includes(extension))
    throw new SetupError(`Cannot read ${path}. Save the book as .txt, .md or .docx.`);
  const { settings, body } = splitFrontMatter(readTextFile(path, encoding), BookSettings);
  const isMarkdown = [".md", ".markdown"].includes(extension) || /^#{1,3} \S/m.test(body);
  return { blocks: isMarkdown ? markdownBlocks(body) : plainBlocks(body), settings };
}

const plainBlocks = (text: string): Block[] =>
  paragraphsOf(text, isChapterTitle).map((paragraph) => ({ text: paragraph }));

// People indent paragraphs, and begin them with `[Note]: …`. Neither is code or a link.
const reader = new MarkdownIt({ html: true }).disable(["code", "reference", "html_block"]);
reader.validateLink = (address) => /^(?:[a-z]+:|www\.|[/#.])|\.[a-z\d]{2,4}$/i.test(address);

const MARKUP_TAG =
  /^<(?:!--|\/?(?:a|b|i|u|em|strong|center|p|span|div|img|sup|sub|small|font)\b(?:\s+\w+=[^>]*)?\s*\/?>)/i;

function wordsOf({ type, content }: Token): string {
  if (type === "hardbreak" || (type === "html_inline" && /^<br\b/i.test(content))) return "\n\n";
  if (type === "softbreak") return "\n";
  return type === "image" || (type === "html_inline" && MARKUP_TAG.test(content)) ? "" : content;
}

function markdownBlocks(markdown: string): Block[] {
  const tokens = reader.parse(markdown, {});
  return tokens.flatMap(({ type, content, children }, at): Block[] => {
    if (type === "fence") return plainBlocks(content);
    if (type !== "inline") return [];
    // Markdown does not see `**注意：**这里` as bold, and people do.
    const text = (children ?? [])
      .map(wordsOf)
      .join("")
      .replace(/\*{2,}(?=\p{sc=Han})|(?<=[\p{sc=Han}，。！？：])\*{2,}/gu, "");
    const [item, opening] = [tokens[at - 2], tokens[at - 1]];
    // A rule under a paragraph is a change of scene, and Markdown would make the paragraph a heading.
    const isHeading =
      opening?.type === "heading_open" && (opening.markup.startsWith("#") || !/\n|[.。！？!?”"]$/.test(text));
    if (isHeading) return [{ text: text.replace(/\s+/g, " ").trim(), level: Number(opening.tag.slice(1)) }];
    return plainBlocks(item?.type === "list_item_open" && item.info ? `${item.info}. ${text}` : text);
  });
}
