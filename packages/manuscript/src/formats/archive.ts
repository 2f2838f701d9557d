/** Streams the parts of a workbook, a Word document or an EPUB. Pictures, charts and other parts that are not asked for are never unpacked. */
import { posix } from "node:path";
import type { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import { SaxesParser } from "saxes";
import yauzl, { type Entry, type ZipFile } from "yauzl";

/** Workbooks nest about ten deep, and hold a few thousand parts when they are full of pictures. */
const MAX_DEPTH = 100;
const MAX_PARTS = 65_535;

export type Attributes = Record<string, string | undefined>;

/** Names come without their namespace's prefix, which each program chooses for itself. */
export interface Visitor {
  open?(name: string, attributes: Attributes, parent: string | undefined): void;
  /** `text` is the content of an element that has no children. */
  close?(name: string, text: string, parent: string | undefined): void;
  isDone?(): boolean;
}

export interface Link {
  type: string;
  part: string;
}

export const isTrue = (attribute: string | undefined): boolean => attribute === "1" || attribute === "true";

export class Archive {
  private unpacked = 0;

  private constructor(
    private readonly zip: ZipFile,
    private readonly entries: Map<string, Entry>,
    private readonly checkUnpacked: (bytes: number) => void,
  ) {}

  /** `checkUnpacked` is told how much has been unpacked in all, and throws if that is too much. */
  static async read<T>(
    file: string | Buffer,
    checkUnpacked: (bytes: number) => void,
    use: (archive: Archive) => Promise<T>,
  ): Promise<T> {
    const zip = await (typeof file === "string"
      ? yauzl.openPromise(file, { autoClose: false })
      : yauzl.fromBufferPromise(file));
    try {
      if (zip.entryCount > MAX_PARTS) throw new Error(`it is over the limit of ${MAX_PARTS} parts`);
      const entries = new Map<string, Entry>();
      for await (const entry of zip.eachEntry()) entries.set(entry.fileName.toLowerCase(), entry);
      return await use(new Archive(zip, entries, checkUnpacked));
    } finally {
      zip.close();
    }
  }

  has(part: string): boolean {
    return this.entries.has(part.toLowerCase());
  }

  async bytesOf(part: string): Promise<Buffer> {
    return buffer(await this.open(part));
  }

  private open(part: string): Promise<Readable> {
    const entry = this.entries.get(part.toLowerCase());
    if (!entry) throw new Error(`${part} is missing`);
    // The stated size can be trusted, because yauzl stops a part that grows beyond it.
    this.unpacked += entry.uncompressedSize;
    this.checkUnpacked(this.unpacked);
    return this.zip.openReadStreamPromise(entry);
  }

  async visit(part: string, visitor: Visitor): Promise<void> {
    const parser = parserFor(visitor);
    for await (const chunk of (await this.open(part)).setEncoding("utf8")) {
      parser.write(String(chunk));
      if (visitor.isDone?.()) return;
    }
    parser.close();
  }

  /** The parts that a part refers to, by ID. The archive's own are those of the part "". */
  async linksOf(part: string): Promise<Map<string, Link>> {
    const { dir, base } = posix.parse(part);
    const links = new Map<string, Link>();
    await this.visit(posix.join(dir, "_rels", `${base}.rels`), {
      open(name, { Id = "", Type = "", Target = "" }) {
        if (name !== "Relationship") return;
        links.set(Id, { type: posix.basename(Type), part: posix.resolve("/", dir, Target).slice(1) });
      },
    });
    return links;
  }
}

function parserFor(visitor: Visitor): SaxesParser {
  const parser = new SaxesParser();
  const names: string[] = [];
  let text = "";
  const append = (more: string): void => void (text += more);
  parser.on("opentag", (tag) => {
    const name = tag.name.slice(tag.name.indexOf(":") + 1);
    visitor.open?.(name, tag.attributes, names.at(-1));
    if (names.push(name) > MAX_DEPTH) throw new Error(`its XML is over the limit of ${MAX_DEPTH} levels`);
    text = "";
  });
  parser.on("text", append);
  parser.on("cdata", append);
  parser.on("closetag", () => {
    const name = names.pop() ?? "";
    visitor.close?.(name, text, names.at(-1));
    text = "";
  });
  return parser;
}
