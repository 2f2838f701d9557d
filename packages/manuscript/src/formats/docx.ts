/** A Word document's text as Word shows it with its changes accepted. Mammoth would lose the words under a pinyin guide. */
import type { Unread } from "@onetake/contracts";
import { isPlainHeading } from "../book/numbers.ts";
import { Manuscript, type Source } from "../manuscript.ts";
import type { Archive, Attributes, Visitor } from "./archive.ts";
import { readNumbering } from "./docx-numbers.ts";
import { attribute, type Format, formatIn, readStyles } from "./docx-styles.ts";
import { readPacked } from "./packed.ts";
import { readRaised } from "./superscripts.ts";

const UNREAD = new Map<string, Unread["reason"]>([
  ["rt", "ruby"],
  ["del", "struck"],
]);

/** The second copy of a text box or of moved text, and the earlier formatting of a tracked change. */
const COPIES = new Set(["Fallback", "moveFrom", "pPrChange", "rPrChange"]);

const SPACES = new Map(Object.entries({ tab: " ", br: "\n", cr: "\n", noBreakHyphen: "-" }));

const NOTES: Record<string, Unread["reason"]> = { footnotes: "note", endnotes: "note", comments: "comment" };

const LONGEST_HEADING = 200;

type Role = Unread["reason"] | "plain" | "raised";

interface Paragraph {
  format: Format;
  /** Word cuts text into runs anywhere, so neighbours of one role are joined. */
  pieces: { text: string; role: Role }[];
}

class Body implements Visitor {
  private readonly paragraphs: Paragraph[] = [];
  private readonly unread: Unread["reason"][] = [];
  private run: Format = {};
  private copies = 0;
  /** For each content control that is open, whether it is a table of contents. */
  private readonly controls: boolean[] = [];
  private dropCap = "";

  constructor(
    private readonly manuscript: Manuscript,
    private readonly resolve: (own: Format) => Format,
    private readonly numberOf: (format: Format) => string,
  ) {}

  open(name: string, attributes: Attributes, parent?: string): void {
    if (COPIES.has(name)) this.copies++;
    if (this.copies > 0) return;
    const reason = UNREAD.get(name);
    if (reason) this.unread.push(reason);
    else if (name === "p") this.paragraphs.push({ format: {}, pieces: [] });
    else if (name === "r") this.run = {};
    else if (name === "sdt") this.controls.push(false);
    else if (name === "docPartGallery" && attribute(attributes) === "Table of Contents")
      this.controls.splice(-1, 1, true);
    else if (name === "sectPr" && parent === "pPr") this.write("\n");
    else if (parent === "r") this.write(SPACES.get(name) ?? "");
    else if (parent === "rPr") Object.assign(this.run, formatIn(name, attributes));
    else if (parent === "pPr" || parent === "numPr")
      Object.assign(this.paragraphs.at(-1)?.format ?? {}, formatIn(name, attributes));
  }

  close(name: string, text: string): void {
    if (COPIES.has(name)) this.copies--;
    else if (this.copies > 0) return;
    else if (UNREAD.has(name)) this.unread.pop();
    else if (name === "sdt") this.controls.pop();
    else if (name === "t" || name === "delText") this.write(text.replace(/[\r\n]+/g, " "));
    else if (name === "body") this.manuscript.add({ text: this.dropCap });
    else if (name === "p") this.finish(this.paragraphs.pop() as Paragraph);
  }

  private write(text: string): void {
    const { isHidden, isStruck, isRaised } = this.resolve(this.run);
    const role = this.unread.at(-1) ?? (isHidden ? "hidden" : isStruck ? "struck" : isRaised ? "raised" : "plain");
    const pieces = this.paragraphs.at(-1)?.pieces ?? [];
    const last = pieces.at(-1);
    if (last?.role === role) last.text += text;
    else if (text) pieces.push({ text, role });
  }

  private finish({ format: own, pieces }: Paragraph): void {
    const { manuscript } = this;
    const format = this.resolve(own);
    let text = this.dropCap;
    for (const piece of pieces) {
      if (piece.role === "plain") text += piece.text;
      else if (piece.role === "raised") text += readRaised(piece.text, text, manuscript);
      else manuscript.leaveOut(piece.text, piece.role);
    }
    // A drop cap is a paragraph of its own.
    this.dropCap = format.isDropCap ? text : "";
    if (format.isDropCap) return;
    if (format.isContents || this.controls.includes(true)) return manuscript.leaveOut(text, "contents");
    // A style that is based on a heading is sometimes used for whole paragraphs.
    const level = Number.isFinite(format.level) && text.length <= LONGEST_HEADING ? format.level : undefined;
    // Word does not count a paragraph that holds only the break of a page or a section.
    const number = /^\n+$/.test(text) ? "" : this.numberOf(format);
    // The numbers of a list are not read, and those of chapters are.
    const numbered = level !== undefined || isPlainHeading(number) ? `${number} ${text}` : text;
    for (const line of level === undefined ? numbered.split("\n") : [numbered]) manuscript.add({ text: line, level });
  }
}

async function read(archive: Archive): Promise<Manuscript> {
  const manuscript = new Manuscript();
  const body = new Body(manuscript, await readStyles(archive), await readNumbering(archive));
  await archive.visit(archive.has("word/document2.xml") ? "word/document2.xml" : "word/document.xml", body);
  for (const [part, reason] of Object.entries(NOTES).filter(([part]) => archive.has(`word/${part}.xml`))) {
    let words = "";
    await archive.visit(`word/${part}.xml`, {
      close(name, text) {
        if (name === "t") words += text;
        if (name !== "p") return;
        manuscript.leaveOut(words, reason);
        words = "";
      },
    });
  }
  return manuscript;
}

export const readDocx = (source: Source): Promise<Manuscript> =>
  readPacked(source, "is not a Word document, or is damaged or has a password. Save it again as .docx.", read);
