/** What every format is read into. Each word of a file ends up in a block, or in the list of what is not read. */
import type { Unread } from "@onetake/contracts";

/** A file as someone has brought it. Its name's extension gives its format. */
export interface Source {
  name: string;
  bytes: Buffer;
  /** For a text file. Only a door that lets people choose one passes it. */
  encoding?: string;
}

/** A paragraph or, with a level, a heading. */
export interface Block {
  text: string;
  level?: number;
  /** Where it begins in a text file, from 1. */
  line?: number;
  /** The file's own table of contents begins a chapter of this title here. */
  chapter?: string;
}

export const hasWords = (text: string): boolean => /[\p{L}\p{N}]/u.test(text);

export class Manuscript {
  blocks: Block[] = [];
  readonly unread: Unread[] = [];
  title?: string;
  author?: string;
  cover?: Buffer;

  /** A row of stars or other marks has nothing for a voice to say. */
  add(block: Block): void {
    if (hasWords(block.text)) this.blocks.push({ ...block, text: block.text.replace(/\s+/g, " ").trim() });
  }

  leaveOut(text: string, reason: Unread["reason"]): void {
    if (hasWords(text)) this.unread.push({ text: text.replace(/\s+/g, " ").trim(), reason });
  }

  /** Takes these blocks out again. */
  remove(blocks: Block[], reason: Unread["reason"]): void {
    const removed = new Set(blocks);
    this.leaveOut(blocks.map(({ text }) => text).join("\n"), reason);
    this.blocks = this.blocks.filter((block) => !removed.has(block));
  }
}
