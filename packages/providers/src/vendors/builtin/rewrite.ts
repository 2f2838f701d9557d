/** The named groups of a match. A group that took no part is missing. */
export type Groups = Partial<Record<string, string>>;

/** A match with a few characters from either side, which often tell a score from a time or a code from an amount. */
export interface Place {
  match: string;
  before: string;
  after: string;
}

/** A reading of `undefined` leaves the match for later rules. */
export type Rule = [pattern: RegExp, read: (groups: Groups, place: Place) => string | undefined];

const NEARBY = 24;

/** The part before the @ is matched only from its first character, which keeps the search linear. */
const ADDRESS = /((?<![\w.+-])[\w.+-]{1,64}@[\w-]{1,63}\.[\w.-]+|\b(?:https?:\/\/|www\.)[!-~]+)/;

/** Builds a rule's pattern from shared parts. Every repeat in one must be bounded, so that no text makes it slow. */
export function pattern(source: TemplateStringsArray, ...parts: string[]): RegExp {
  return new RegExp(String.raw(source, ...parts), "gu");
}

/** A part of a pattern that matches any of these words, the longest first. */
export function anyOf(words: string[]): string {
  const escaped = words.toSorted((a, b) => b.length - a.length).map((word) => word.replace(/[$.]/g, "\\$&"));
  return `(?:${escaped.join("|")})`;
}

function apply(text: string, [search, read]: Rule): string {
  let result = "";
  let end = 0;
  // matchAll would copy the pattern for each of the many short stretches in a list of addresses.
  search.lastIndex = 0;
  for (let found = search.exec(text); found; found = search.exec(text)) {
    const { 0: match, index, groups = {} } = found;
    result += text.slice(end, index);
    end = index + match.length;
    const before = text.slice(Math.max(0, index - NEARBY), index);
    result += read(groups, { match, before, after: text.slice(end, end + NEARBY) }) ?? match;
  }
  return result + text.slice(end);
}

/** Applies the rules in order to all but web and e-mail addresses, whose digits and dashes are no dates or ranges. */
export function rewrite(text: string, rules: Rule[], readAddress = (address: string): string => address): string {
  return text
    .split(ADDRESS)
    .map((stretch, index) => (index % 2 ? readAddress(stretch) : rules.reduce(apply, stretch)))
    .join("");
}
