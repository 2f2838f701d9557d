/** Fetches an RSS or Atom feed, and gives its items as plain text. */
import { legacyHookDecode } from "@exodus/bytes/encoding.js";
import { LIMITS, type Topic } from "@onetake/contracts";
import { AddressGuard, download } from "@onetake/net";
import { parseFeed } from "feedsmith";
import MarkdownIt from "markdown-it";
import { z } from "zod";
import { cleanTitle } from "../render.ts";

const FETCH_MS = 8_000;
const MOST_ITEMS = 500;
const SEARCHED_CHARS = 2_000;
const SHOWN_CHARS = 200;
const URL_CHARS = 500;

export type Item = Omit<Topic, "fetch_status"> & { text: string };

const words = z
  .union([z.string(), z.object({ value: z.string() }).transform(({ value }) => value)])
  .optional()
  .catch(undefined);

/** What RSS, RDF, Atom and JSON Feed each call an item's parts. */
const Entry = z.object({
  title: words,
  description: words,
  summary: words,
  content: z.union([z.object({ encoded: z.string() }).transform(({ encoded }) => encoded), words]),
  content_text: words,
  content_html: words,
  link: words,
  url: words,
  links: z
    .array(z.object({ href: z.string().optional(), rel: z.string().optional() }))
    .optional()
    .catch(undefined),
  pubDate: words,
  published: words,
  updated: words,
  date_published: words,
  dc: z
    .object({ dates: z.array(z.string()).optional() })
    .optional()
    .catch(undefined),
});
const Feed = z.object({ items: z.array(z.unknown()).optional(), entries: z.array(z.unknown()).optional() });

const { unescapeAll } = new MarkdownIt().utils;

const clipped = (text: string, chars: number): string =>
  [...text.slice(0, 2 * chars)].slice(0, chars).join("").toWellFormed();

/** A title is often plain text, in which `Vec<String>` is no tag. */
const OTHER_TAG =
  /<(?:\/\w+|!--[^<>]*|[a-z]\w*\s[^<>]*=[^<>]*|a|b|i|u|em|strong|span|code|pre|ul|ol|hr|sup|sub|small|table|tbody|figure|figcaption|blockquote|section|article)\s*\/?>/gi;

function textOf(html = ""): string {
  const bare = html
    .slice(0, 10 * SEARCHED_CHARS)
    .replace(/<(script|style)\b[^]*?(?:<\/\1>|$)/gi, "")
    .replace(/<\/?(?:p|br|div|li|h\d|tr|td)\b[^<>]*>/gi, " ")
    .replace(OTHER_TAG, "");
  return cleanTitle(bare.replace(/&#?\w+;/g, unescapeAll));
}

function itemOf(entry: z.output<typeof Entry>, feedUrl: string): Item {
  const link = entry.link ?? entry.url ?? entry.links?.find(({ rel = "alternate" }) => rel === "alternate")?.href;
  const url = link && URL.canParse(link, feedUrl) ? new URL(link, feedUrl) : undefined;
  // A relative link would otherwise give away the password of a private feed.
  if (url) url.username = url.password = "";
  const time = Date.parse(
    entry.pubDate ?? entry.published ?? entry.date_published ?? entry.updated ?? entry.dc?.dates?.[0] ?? "",
  );
  const title = clipped(textOf(entry.title), SHOWN_CHARS);
  const body = textOf(entry.description ?? entry.summary ?? entry.content ?? entry.content_text ?? entry.content_html);
  return {
    title,
    summary: clipped(body, SHOWN_CHARS),
    url: url && /^https?:$/.test(url.protocol) && url.href.length <= URL_CHARS ? url.href : "",
    date: Number.isNaN(time) ? "" : new Date(time).toISOString(),
    text: clipped(body, SEARCHED_CHARS),
  };
}

/** Throws an error whose message an agent may see, and which therefore never names the address. */
export async function readFeed(address: string): Promise<Item[]> {
  const url = new URL(address);
  // The operator chose this address. A redirect to a private one is the feed's choice, and is refused.
  const guard = new AddressGuard({ allow: [] }).allowing(url);
  const reply = await download({ url, guard, deadline: Date.now() + FETCH_MS, maxBytes: LIMITS.sourceBytes });
  if (reply.kind !== "answered")
    throw new Error(reply.kind === "never_sent" ? "It could not be reached." : `It was not fetched: ${reply.reason}.`);
  if (reply.status !== 200) throw new Error(`It answered HTTP ${reply.status}.`);
  const declared = /^<\?xml[^>]*encoding=["']([\w-]+)/.exec(reply.body.toString("latin1", 0, 200).trimStart())?.[1];
  const charset = declared ?? /charset="?([\w-]+)/i.exec(reply.headers["content-type"] ?? "")?.[1];
  try {
    const { items, entries } = Feed.parse(parseFeed(legacyHookDecode(reply.body, charset ?? "utf-8")).feed);
    return (items ?? entries ?? []).slice(0, MOST_ITEMS).map((entry) => itemOf(Entry.parse(entry), address));
  } catch {
    throw new Error("It is not an RSS or Atom feed that can be read.");
  }
}
