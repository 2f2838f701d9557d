import type { Catalogue } from "@onetake/catalogue";
import type { Clock, Topics } from "@onetake/contracts";
import type { Item } from "./feed-items.ts";
import { readFeed } from "./read-feed.ts";

const FRESH_MS = 10 * 60_000;
const AFTER_FAILURE_MS = 60_000;

const WORDS = new Intl.Segmenter("zh", { granularity: "word" });

const fold = (text: string): string => text.normalize("NFKC").toLowerCase();

interface Fetched {
  /** From the last fetch that worked. */
  items?: (Item & { folded: { title: string; text: string } })[];
  error?: string;
}

/** A Latin word must begin a word, so that `ai` is not found in `rain`. */
function finderOf(word: string): (text: string) => boolean {
  if (!/^[a-z\d]+$/.test(word)) return (text) => text.includes(word);
  const pattern = new RegExp(`(?<![a-z\\d])${word}${word.length < 4 ? "(?![a-z])" : ""}`);
  return (text) => pattern.test(text);
}

/** Searches the catalogue's sources. Each process keeps them for a while, so that agents cannot make it hammer a site. */
export class TopicSearch {
  private readonly cache = new Map<string, { until: number; fetched: Promise<Fetched> }>();

  constructor(
    private readonly catalogue: Catalogue,
    private readonly now: Clock,
  ) {}

  /** An item must have over half of the query's words. Those with more come first, and then the newer. */
  async search({ query, limit }: { query: string; limit: number }): Promise<Topics> {
    const phrase = fold(query).trim();
    const words = [...WORDS.segment(phrase)].flatMap(({ segment, isWordLike }) => (isWordLike ? segment : []));
    const finders = [...new Set(words.length > 0 ? words : [phrase])].map(finderOf);
    const sources = await Promise.all(
      [...this.catalogue.sources].map(async ([name, { url }]) => ({ name, ...(await this.fetch(url)) })),
    );
    const found = sources.flatMap(({ items = [], error }) =>
      items.flatMap(({ text, folded, ...item }) => {
        const inTitle = finders.filter((has) => has(folded.title)).length;
        const anywhere = finders.filter((has) => has(folded.title) || has(folded.text)).length;
        const score =
          2 * anywhere + inTitle / finders.length + Number(`${folded.title}\n${folded.text}`.includes(phrase));
        return 2 * anywhere > finders.length
          ? { score, topic: { ...item, fetch_status: error ? ("stale" as const) : ("ok" as const) } }
          : [];
      }),
    );
    found.sort((a, b) => b.score - a.score || b.topic.date.localeCompare(a.topic.date));
    const distinct = new Map(found.map(({ topic }) => [`${topic.url} ${topic.title}`, topic]));
    return {
      results: [...distinct.values()].slice(0, limit),
      sources: sources.map(({ name, items, error }) => ({
        name,
        fetch_status: !error ? "ok" : items ? "stale" : "failed",
        error,
      })),
    };
  }

  private fetch(url: string): Promise<Fetched> {
    const last = this.cache.get(url);
    if (last && last.until > this.now()) return last.fetched;
    const fetched: Promise<Fetched> = readFeed(url).then(
      (items) => ({
        items: items.map((item) => ({ ...item, folded: { title: fold(item.title), text: fold(item.text) } })),
      }),
      async ({ message }: Error) => {
        this.cache.set(url, { until: this.now() + AFTER_FAILURE_MS, fetched });
        return { items: (await last?.fetched)?.items, error: message };
      },
    );
    this.cache.set(url, { until: this.now() + FRESH_MS, fetched });
    return fetched;
  }
}
