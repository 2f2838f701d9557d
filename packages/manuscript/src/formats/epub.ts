import { isChapterNumber, isPartNumber, numberIn } from "../book/numbers.ts";
import { Manuscript, type Source } from "../manuscript.ts";
import type { Archive } from "./archive.ts";
import { type Entry, markupOf, readPackage, refuseDrm } from "./epub-package.ts";
import { type NoteMarks, readPage } from "./epub-page.ts";
import { readPacked } from "./packed.ts";

const sizeOf = ({ children }: Entry): number => children.reduce((sum, child) => sum + sizeOf(child), 1);

/** The entries at the top, and those under a part or under the book's own title. A chapter's sections begin no file. */
function chaptersAmong(entries: Entry[], isTop = true): Entry[] {
  const total = entries.reduce((sum, entry) => sum + sizeOf(entry), 0);
  return entries.flatMap((entry) => {
    const number = numberIn(entry.title);
    const holdsChapters =
      isPartNumber(number) ||
      entry.children.some(({ title }) => isChapterNumber(numberIn(title))) ||
      (isTop &&
        !number &&
        entries.filter(({ children }) => children.length > 0).length === 1 &&
        sizeOf(entry) > total / 2);
    return [
      entry,
      ...(holdsChapters && !isChapterNumber(number) ? chaptersAmong(entry.children, entries.length === 1) : []),
    ];
  });
}

async function read(archive: Archive, name: string): Promise<Manuscript> {
  await refuseDrm(archive, name);
  const { title, author, cover, pages, contents } = await readPackage(archive);
  const manuscript = Object.assign(new Manuscript(), {
    title,
    author,
    cover: cover ? await archive.bytesOf(cover) : undefined,
  });
  const chapters = chaptersAmong(contents);
  const byPart = new Map<string, Map<string | undefined, string>>();
  // A table of one entry is no table, and the headings then tell the chapters.
  for (const { part, anchor, title } of chapters.length > 1 ? chapters : [])
    byPart.set(part, (byPart.get(part) ?? new Map<string | undefined, string>()).set(anchor, title));

  const noteMarks: NoteMarks = new Map();
  let waiting: string | undefined;
  for (const { part, role } of pages) {
    const page = { part, markup: await markupOf(archive, part) };
    const starts = byPart.get(part) ?? new Map<string | undefined, string>();
    if (role === "text") {
      waiting = readPage(page, manuscript, starts, noteMarks, waiting);
      continue;
    }
    const skipped = new Manuscript();
    readPage(page, skipped, starts, noteMarks);
    manuscript.leaveOut([...skipped.blocks, ...skipped.unread].map(({ text }) => text).join("\n"), role);
  }
  return manuscript;
}

export const readEpub = (source: Source): Promise<Manuscript> =>
  readPacked(source, "is not an EPUB, or is damaged. Download or export it again.", (archive) =>
    read(archive, source.name),
  );
