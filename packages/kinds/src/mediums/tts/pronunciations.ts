import { escapeRegExp } from "@onetake/contracts";

/** A letter or digit of a script that puts spaces between its words. */
const SPACED = String.raw`[\p{sc=Latin}\p{sc=Cyrillic}\p{sc=Greek}\p{N}\p{M}]`;
const BEGINS_SPACED = new RegExp(`^${SPACED}`, "u");

/** Finds a request's words in a text. `SQL` is not found in `NoSQL`, and of two words that overlap, the longer wins. */
export class Pronunciations {
  private readonly said: ReadonlyMap<string, string>;
  private readonly pattern?: RegExp;

  constructor(entries: Record<string, string> = {}) {
    this.said = new Map(Object.entries(entries));
    const words = [...this.said.keys()].sort((a, b) => b.length - a.length);
    // The words share their checks, since compiling these classes once for each would take a second.
    const groups = [true, false].flatMap((isBounded) => {
      const own = words.filter((word) => BEGINS_SPACED.test(word) === isBounded);
      return own.length > 0 ? `${isBounded ? `(?<!${SPACED})` : ""}(?:${own.map(escapeRegExp).join("|")})` : [];
    });
    if (groups.length > 0) this.pattern = new RegExp(`(?:${groups.join("|")})(?:(?<!${SPACED})|(?!${SPACED}))`, "gu");
  }

  /** The entries that the text uses. Only those go into its order, so that a new entry changes only the lines that have it. */
  usedIn(text: string): Record<string, string> | undefined {
    const words = [...new Set(this.pattern && text.match(this.pattern))].sort();
    if (words.length > 0) return Object.fromEntries(words.map((word) => [word, this.said.get(word) ?? word]));
  }

  putInto(text: string): string {
    return this.pattern ? text.replace(this.pattern, (word) => this.said.get(word) ?? word) : text;
  }
}
