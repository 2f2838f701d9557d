/** Project Gutenberg wraps each book, in every format, in a header and a long licence, and has its own marks in the text. */
import { hasWords, type Manuscript } from "../manuscript.ts";

const START = /^\W*START OF (?:THE|THIS) PROJECT GUTENBERG/i;
const END = /^\W*END OF (?:(?:THE|THIS) )?PROJECT GUTENBERG(?:['’]s | E-?(?:BOOK|TEXT))/i;
const CREDIT = /^(?:Produced by|E-?text prepared by|This e-?(?:book|text) was (?:produced|prepared))/i;
const PICTURE_OR_NOTE = /\[(Illustration|Footnote|Transcriber['’]s Note|Sidenote)\b[^[\]]*\]/gi;

export function leaveOutGutenberg(manuscript: Manuscript): void {
  const { blocks } = manuscript;
  const [start, end] = [START, END].map((mark) => blocks.findIndex(({ text }) => mark.test(text))) as [number, number];
  const header = blocks.slice(0, start < 0 ? 0 : start + (CREDIT.test(blocks[start + 1]?.text ?? "") ? 2 : 1));
  const stated = (name: string): string | undefined =>
    header
      .map(({ text }) => new RegExp(`^${name}: (.{1,200}?)(?: (?:Author|Release Date):|$)`, "i").exec(text)?.[1])
      .find(Boolean);
  manuscript.title ??= stated("Title");
  manuscript.author ??= stated("Author");
  manuscript.remove(header, "licence");
  manuscript.remove(end > start ? blocks.slice(end) : [], "licence");
  for (const block of manuscript.blocks)
    block.text = block.text
      .replace(
        PICTURE_OR_NOTE,
        (found, kind: string) => (manuscript.leaveOut(found, /^ill/i.test(kind) ? "picture" : "note"), ""),
      )
      .trim();
  // A chapter may begin with its picture.
  for (const [at, { text, chapter }] of manuscript.blocks.entries()) {
    const next = manuscript.blocks[at + 1];
    if (next && !hasWords(text)) next.chapter ??= chapter;
  }
  manuscript.blocks = manuscript.blocks.filter(({ text }) => hasWords(text));
}
