import type { Listing, TimeSpan, Unreachable } from "../adapter.ts";

export const isWithin = ({ from, to }: TimeSpan, time: number): boolean => time >= from && time <= to;

/** Reads a paged history to its end. A page that cannot be read might hold a second match, so then nothing is given. */
export async function readAllPages(
  readPage: (cursor?: string) => Promise<{ listings: Listing[]; next?: string } | Unreachable>,
): Promise<Listing[] | Unreachable> {
  const listings: Listing[] = [];
  let cursor: string | undefined;
  do {
    const page = await readPage(cursor);
    if ("kind" in page) return page;
    listings.push(...page.listings);
    cursor = page.next;
  } while (cursor);
  return listings;
}
