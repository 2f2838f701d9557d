/** Reads prose in Markdown as Obsidian, Typora and GitHub show it. */
import type { Unread } from "@onetake/contracts";
import type { Token } from "markdown-it";
import { Manuscript } from "../manuscript.ts";
import { flatten, markdownParser } from "../markdown/inline.ts";
import { paragraphsOf, wrappingOf } from "./plain.ts";

const parser = markdownParser();

/** A heading, a link, a picture, a note, a comment, a fence, or bold or struck words. */
const SIGNS = [
  /^#{1,6}[ \u00a0\u3000]+\S|^```/m,
  /\]\((?:https?:|[^\s()]{1,300}\.\w{2,4}\))|^\[[^\]\n]{1,100}\]: https?:|!\[\[/m,
  /\[\^\w{1,30}\]|<!--/,
  /(?<![\w*])\*\*[^\s*，。！？,.!?][^*\n]{0,200}\*\*(?!\*)|(?<!\S)~~[^\s~][^~\n]{0,200}~~(?!~)/,
];

/** Text that has none of Markdown's signs is taken just as it is typed. */
export const looksLikeMarkdown = (text: string): boolean => SIGNS.some((sign) => sign.test(text));

/** What the editors add to Markdown, and do not show as words of the text. */
const UNREAD: [RegExp, Unread["reason"]][] = [
  [/<!--(?:(?!<!--)[^])*?-->|%%(?:(?!%%)[^]){0,5000}%%/g, "comment"],
  [/<(style|script)\b[^<]*<\/\1>/gi, "code"],
  [/<(r[tp])>[^<]*<\/\1>/gi, "ruby"],
  [/^\[\^[^\]\s]{1,30}\]:.*(?:\r?\n(?: {2}|\t).*)*|\[\^[^\]\s]{1,30}\]|\^\[[^[\]\n]*\]|<sup>\[\d+\]<\/sup>/gm, "note"],
  [/!\[\[[^[\]\n]*\]\]/g, "picture"],
  [/(?<=\[\[)[^[\]|\n]*\|(?=[^[\]\n]*\]\])|(?<=\[\[[^[\]|\n#]{1,200})#[^[\]|\n]*(?=\]\])/g, "address"],
  [
    /^\[\[?toc\]\]?[ \t]*$|(?<=^> ?)\[![\w-]+\][+-]?| \^[\w-]{4,}$| \{#[\w-]+\}$|^(?:#[a-z][\w/-]*[ \t]*)+$|(?<=^[ \t]{0,20}[-*+] )\[[ x]\](?= )/gim,
    "mark",
  ],
];

const WIKI_LINK_OR_HIGHLIGHT = /\[\[([^[\]\n]*)\]\]|(?<![=\w])==(?=[^\s=])([^=\n]{1,500})(?<=\S)==(?![=\w])/g;
const ADDRESS = /\bhttps?:\/\/(?:(?!,[a-z]+\s)[!-~])*(?<=[\w/])/g;

/** People leave out the space after a heading's marks, or type a wide one. */
const TIGHT_HEADING = /^(#{1,6})[\u00a0\u2000-\u200a\u3000]|^(#{2,6}|#(?=第))(?=[^\s#])/gm;

/** A block of code keeps its lines as they are. */
export const withSpacedHeadings = (markdown: string): string =>
  markdown
    .split(/(^```[^]*?^```)/m)
    .map((part, at) => (at % 2 ? part : part.replace(TIGHT_HEADING, "$1$2 ")))
    .join("");

function withoutExtensions(markdown: string, manuscript: Manuscript): string {
  const hide = (text: string, [pattern, reason]: (typeof UNREAD)[number]): string =>
    // The line ends stay, so that each block keeps its line's number.
    text.replace(pattern, (found) => (manuscript.leaveOut(found, reason), found.replace(/[^\r\n]+/g, "")));
  return withSpacedHeadings(UNREAD.reduce(hide, markdown).replace(WIKI_LINK_OR_HIGHLIGHT, "$1$2"));
}

export function readMarkdown(markdown: string): Manuscript {
  const manuscript = new Manuscript();
  const definitions: { references?: Record<string, { href: string; title: string }> } = {};
  const tokens = parser.parse(withoutExtensions(markdown, manuscript), definitions);
  const wrapping = wrappingOf(markdown);
  const addProse = (text: string, line?: number): void =>
    paragraphsOf(text, wrapping, line).forEach((block) => manuscript.add(block));

  function wordsOf({ children }: Token): string {
    const { text, hidden } = flatten(children ?? []);
    for (const each of hidden) manuscript.leaveOut(each.text, each.reason);
    return text.replace(ADDRESS, (address) => (manuscript.leaveOut(address, "address"), ""));
  }

  let line = 1;
  for (const [at, token] of tokens.entries()) {
    line = token.map ? token.map[0] + 1 : line;
    // A fence with no language often holds a poem, or the whole of a pasted text.
    if (token.type === "fence" && /^\s*(?:te?xt|plain\w*|markdown|md)?\s*$/i.test(token.info))
      addProse(token.content, line + 1);
    else if (token.type === "fence") manuscript.leaveOut(token.content, "code");
    if (token.type !== "inline") continue;
    const [item, opening, text] = [tokens[at - 2], tokens[at - 1], wordsOf(token)];
    // A rule under a paragraph is a change of scene, and Markdown would make the paragraph a heading.
    const isHeading =
      opening?.type === "heading_open" && (opening.markup.startsWith("#") || !/\n|[.。！？!?”"]$/.test(text));
    if (isHeading) manuscript.add({ text, level: Number(opening.tag.slice(1)), line });
    else addProse(item?.type === "list_item_open" && item.info ? `${item.info}. ${text}` : text, line);
  }
  for (const [name, { href, title }] of Object.entries(definitions.references ?? {}))
    manuscript.leaveOut(`[${name.toLowerCase()}]: ${href} ${title}`, "address");
  return manuscript;
}
