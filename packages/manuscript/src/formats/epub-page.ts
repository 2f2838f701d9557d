/** Reads one page of an EPUB into blocks. */
import type { Unread } from "@onetake/contracts";
import { Parser } from "htmlparser2";
import { hasWords, type Manuscript } from "../manuscript.ts";
import { placeOf } from "./epub-package.ts";
import { readRaised } from "./superscripts.ts";

const BLOCKS =
  /^(?:p|div|h[1-6]|li|dt|dd|tr|pre|blockquote|section|article|aside|header|footer|figure|figcaption|caption|table|ul|ol|dl|hr|body)$/;
const BREAK_IN_CHINESE = /(?<=[\p{sc=Han}，。、])\r?\n[ \t]*(?=\p{sc=Han})/gu;
const NO_TEXT = /^(?:head|script|style)$/;

/** By an element's name, its `epub:type`, its role or its classes. */
const UNREAD: [RegExp, Unread["reason"]][] = [
  [/^svg /, "picture"],
  [/^r[tp] /, "ruby"],
  [/^(?:del|s|strike) /, "struck"],
  [/ (?:doc-)?(?:pagebreak|page-?num(?:ber)?|pageno|page-list|x-ebookmaker-pageno) /, "page number"],
  [
    / (?:doc-|duokan-)?(?:noteref|fnanchor|backlink|footnote-reference|(?:foot|end|rear)notes?(?:-content|-item)?) /,
    "note",
  ],
  [/^nav | (?:doc-)?(?:toc|landmarks|loi|lot) /, "contents"],
];

/** What a link to a note shows. */
const NOTE_LINK = /^\s*(?:[[［〔(（]\s*(?:注\s*)?\d+\s*[\]］〕)）]|[*†‡①-⑳¶]+)\s*$/;

/** The marks that the book's links to notes have shown so far, by the page and the ID that each leads to. */
export type NoteMarks = Map<string, string>;

/** `(2)` and `¶` may as well lead to a paragraph of the text, and so may a number that is not raised. */
const isSurelyMark = (shown: string, isRaised: boolean): boolean =>
  /^\d+$/.test(shown) ? isRaised : NOTE_LINK.test(shown) && !/^[(（¶]/.test(shown);

/** The text of an element that is kept apart until it closes. */
interface Aside {
  depth: number;
  role: Unread["reason"] | "raised" | "link" | "none";
  text: string;
  href?: string;
  /** Where it begins in all that its block shows. */
  from: number;
}

function roleOf(name: string, attributes: Record<string, string>): Aside["role"] | undefined {
  if (NO_TEXT.test(name)) return "none";
  if ("hidden" in attributes || /display:\s*none/.test(attributes.style ?? "")) return "hidden";
  const marks = `${[name, attributes["epub:type"], attributes.role, attributes.class].join(" ")} `.toLowerCase();
  return (
    UNREAD.find(([pattern]) => pattern.test(marks))?.[1] ??
    (name === "sup" ? "raised" : name === "a" && attributes.href ? "link" : undefined)
  );
}

/** `chapters` has the titles of those that begin on this page, by the IDs of their elements. Gives one that has found no block yet. */
export function readPage(
  { part, markup }: { part: string; markup: string },
  manuscript: Manuscript,
  chapters: Map<string | undefined, string>,
  noteMarks: NoteMarks,
  waiting?: string,
): string | undefined {
  const asides: Aside[] = [];
  let [text, depth] = ["", 0];
  let level: number | undefined;
  let chapter = chapters.get(undefined) ?? waiting;
  let shown = "";
  /** The mark of a link that leads to this block. Many books give a note no class, and only begin it with that mark. */
  let mark: string | undefined;

  function write(words: string): void {
    const aside = asides.at(-1);
    if (aside) aside.text += words;
    else text += words;
  }
  function endBlock(): void {
    if (asides.length > 0) return write(" ");
    if (mark && level === undefined && shown.trimStart().startsWith(mark)) manuscript.leaveOut(text, "note");
    else if (hasWords(text)) {
      manuscript.add({ text, level, chapter });
      chapter = undefined;
    }
    [text, shown, mark] = ["", "", undefined];
  }
  function closeAside({ role, text: words, href, from }: Aside): void {
    const own = href === undefined ? "" : shown.slice(from).trim();
    if (href && hasWords(text) && isSurelyMark(own, !hasWords(words) || asides.at(-1)?.role === "raised")) {
      const place = placeOf(href, part);
      noteMarks.set(`${place.part}#${place.anchor}`, own);
    }
    if (role === "raised") write(readRaised(words, text, manuscript));
    else if (role === "link" && !NOTE_LINK.test(words)) write(words);
    else if (role !== "none") manuscript.leaveOut(words, role === "link" ? "note" : role);
  }

  const parser = new Parser(
    {
      onopentag(name, attributes) {
        depth++;
        // A heading may be set on two lines, and is still one.
        if (BLOCKS.test(name) || (name === "br" && level === undefined && isLineEnd(text))) endBlock();
        else if (/^(?:br|td|th)$/.test(name)) write(" ");
        const id = attributes.id ?? attributes.name ?? "";
        mark ??= noteMarks.get(`${part}#${id}`);
        const title = chapters.get(id);
        if (title !== undefined) {
          if (level === undefined) endBlock();
          chapter = title;
        }
        const role = roleOf(name, attributes);
        if (role) asides.push({ depth, role, text: "", href: attributes.href, from: shown.length });
        if (name === "img") manuscript.leaveOut(attributes.alt ?? "", "picture");
        if (/^h[1-6]$/.test(name) && asides.length === 0) level = Number(name.charAt(1));
      },
      ontext(words) {
        shown += words;
        write(words.replace(BREAK_IN_CHINESE, ""));
      },
      onclosetag(name) {
        if (asides.at(-1)?.depth === depth--) closeAside(asides.pop() as Aside);
        if (BLOCKS.test(name)) endBlock();
        if (/^h[1-6]$/.test(name) && asides.length === 0) level = undefined;
      },
    },
    { recognizeSelfClosing: true, recognizeCDATA: true },
  );
  parser.end(markup);
  endBlock();
  return chapter;
}

/** Some books part their paragraphs with <br>, and others wrap their lines with it. */
const isLineEnd = (text: string): boolean => !/[\p{Ll},，、]\s*$/u.test(text.slice(-20));
