/** Allows for the provider's clock, and for times given in whole seconds. */
const SLACK_MS = 5_000;

export interface Window {
  from: number;
  to: number;
}

export const withSlack = ({ from, to }: Window): Window => ({ from: from - SLACK_MS, to: to + SLACK_MS });

export const isWithin = ({ from, to }: Window, time: number): boolean => time >= from && time <= to;

/** The only match in a paged history. A page that cannot be read might hold a second, so then there is none. */
export async function soleMatch<Item>(
  readPage: (cursor?: string) => Promise<{ matches: Item[]; next?: string } | undefined>,
): Promise<Item | undefined> {
  const matches: Item[] = [];
  let cursor: string | undefined;
  do {
    const page = await readPage(cursor);
    if (!page) return undefined;
    matches.push(...page.matches);
    cursor = page.next;
  } while (cursor && matches.length < 2);
  return matches.length === 1 ? matches[0] : undefined;
}
