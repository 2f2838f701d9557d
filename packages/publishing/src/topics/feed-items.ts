/** Finds an item's title, words, link and date wherever RSS, RDF, Atom, JSON Feed or a namespace puts them. */
import type { Topic } from "@onetake/contracts";
import { parseFeed } from "feedsmith";
import { DomUtils, parseDocument } from "htmlparser2";
import { z } from "zod";
import { cleanTitle } from "../render.ts";
import { dateOf } from "./feed-date.ts";
import { textOfHtml } from "./html-text.ts";

const MOST_ITEMS = 500;
const SEARCHED_CHARS = 2_000;
const SHOWN_CHARS = 200;
const URL_CHARS = 500;

export type Item = Omit<Topic, "fetch_status"> & { text: string };

/** Paths in a parsed item, from the best. A list on the way stands for each of its members. */
const PLACES = {
  title: "title atom.title dc.titles itunes.title media.title media.groups.title",
  text:
    "description summary atom.summary content.encoded content content_text content_html atom.content dc.descriptions " +
    "dcterms.abstracts dcterms.descriptions itunes.summary itunes.subtitle googleplay.description media.description " +
    "media.groups.description media.contents.description media.groups.contents.description",
  date:
    "pubDate published date_published atom.published dc.dates dcterms.issued dcterms.created dcterms.dates " +
    "prism.publicationDates updated date_modified atom.updated dcterms.modified",
  link: "link url links atom.links external_url",
  id: "guid id rdf.about",
};

const Field = z.union([
  z.string().transform((value) => ({ value, type: undefined })),
  z.object({ value: z.string(), type: z.string().optional(), isPermaLink: z.literal(true).optional() }),
  z
    .object({ href: z.string(), rel: z.literal("alternate").optional() })
    .transform(({ href }) => ({ value: href, type: undefined })),
]);

const membersAt = (root: unknown, path: string): unknown[] =>
  path
    .split(".")
    .reduce((found, name) => found.flatMap((each) => (each as Record<string, unknown>)[name] ?? []), [root]);

const fieldsAt = (root: unknown, paths: string): z.output<typeof Field>[] =>
  paths.split(" ").flatMap((path) => membersAt(root, path).flatMap((member) => Field.safeParse(member).data ?? []));

const textsAt = (root: unknown, paths: string): string[] =>
  fieldsAt(root, paths)
    .map(({ value, type }) => (type === "text" ? cleanTitle(value) : textOfHtml(value)))
    .filter(Boolean);

const clipped = (text: string, chars: number): string =>
  [...text.slice(0, 2 * chars)].slice(0, chars).join("").toWellFormed();

const resolved = (link: string, base: string): string => (URL.canParse(link, base) ? new URL(link, base).href : link);

/** Any element may have an `xml:base`, and the feed's parser drops most of them, so links are resolved before it runs. */
function withBasesApplied(xml: string, address: string): string {
  const options = { xmlMode: true, decodeEntities: false };
  const document = parseDocument(xml, options);
  for (const link of DomUtils.findAll(({ name }) => /(^|:)link$/.test(name), document.children)) {
    const bases: string[] = [];
    for (let node: typeof link.parent = link; node && DomUtils.isTag(node); node = node.parent)
      bases.unshift(node.attribs["xml:base"] ?? "");
    const base = bases.reduce((outer, inner) => resolved(inner, outer), address);
    const [words] = DomUtils.filter((node) => DomUtils.isText(node) && node.data.trim() !== "", link);
    if (link.attribs["href"]) link.attribs["href"] = resolved(link.attribs["href"], base);
    else if (words && DomUtils.isText(words)) words.data = resolved(words.data, base);
  }
  return DomUtils.getOuterHTML(document, options);
}

function urlOf(entry: unknown, address: string): string {
  const links = fieldsAt(entry, PLACES.link).map(({ value }) => resolved(value, address));
  // An ID counts only if it is a whole address by itself.
  const all = [...links, ...fieldsAt(entry, PLACES.id).map(({ value }) => value)];
  const link = all.find((each) => /^https?:\/\//i.test(each) && URL.canParse(each));
  if (!link) return "";
  const { href } = Object.assign(new URL(link), { username: "", password: "" });
  return href.length <= URL_CHARS ? href : "";
}

/** `from` is the address that the feed came from. Throws if the text is no feed. */
export function itemsOf(source: string, from: URL): Item[] {
  // A relative link would otherwise give away the password or the token of a private feed.
  const address = from.origin + from.pathname;
  const hasBases = /^\s*</.test(source) && source.includes("xml:base");
  const { feed } = parseFeed(hasBases ? withBasesApplied(source, address) : source);
  const language = fieldsAt(feed, "language xml.lang dc.languages")[0]?.value ?? "";
  const [name = ""] = textsAt(feed, "title");
  return [...membersAt(feed, "items"), ...membersAt(feed, "entries")].slice(0, MOST_ITEMS).map((entry) => {
    const [title = ""] = textsAt(entry, PLACES.title);
    const texts = [...new Set(textsAt(entry, PLACES.text))].map((text) => clipped(text, SEARCHED_CHARS));
    const [summary = ""] = texts;
    const dates = fieldsAt(entry, PLACES.date).map(({ value }) => value);
    // Many Chinese feeds name no language, or keep their program's default.
    const words = [name, title, ...dates].join("");
    const looksChinese = /\p{sc=Han}/u.test(words) && !/[\p{sc=Hira}\p{sc=Kana}\p{sc=Hang}]/u.test(words);
    const isChinese = /^zh/i.test(language) || (looksChinese && /^(en|$)/i.test(language));
    return {
      title: clipped(title, SHOWN_CHARS),
      summary: clipped(summary, SHOWN_CHARS),
      url: urlOf(entry, address),
      date: dates.reduce((found, date) => found || dateOf(date, { isChinese }), ""),
      text: clipped(texts.join("\n"), 2 * SEARCHED_CHARS),
    };
  });
}
