import { SetupError } from "@onetake/config";
import { Archive, type Attributes } from "../office/archive.ts";
import type { Block } from "./chapters.ts";

const MOST_UNPACKED_MEGABYTES = 200;

/** Pinyin guides, tracked deletions, the second copy of a text box, and the earlier formatting of a tracked change. */
const UNREAD = new Set(["rt", "del", "moveFrom", "Fallback", "pPrChange", "rPrChange"]);

const SPACES: Record<string, string> = { tab: " ", br: "\n", cr: "\n", noBreakHyphen: "-" };

const attribute = (attributes: Attributes, name: string): string | undefined =>
  Object.entries(attributes).find(([key]) => key.replace(/^.*:/, "") === name)?.[1];

/** Each style's name by its ID, which in a Chinese Word is only a number. */
async function styleNames(archive: Archive): Promise<Map<string, string>> {
  const names = new Map<string, string>();
  let id = "";
  if (archive.has("word/styles.xml"))
    await archive.visit("word/styles.xml", {
      open(name, attributes, parent) {
        if (name === "style") id = attribute(attributes, "styleId") ?? "";
        if (name === "name" && parent === "style") names.set(id, attribute(attributes, "val") ?? "");
      },
    });
  return names;
}

function blocksOf({ text, style }: { text: string; style: string }): Block[] {
  // A table of contents would be read out with its page numbers.
  if (/^toc/i.test(style)) return [];
  const level = /^title$/i.test(style) ? "0" : /^(?:heading|标题) ?(\d)$/i.exec(style)?.[1];
  const lines = text.split("\n").map((line) => line.trim());
  return level ? [{ text: lines.join(" ").trim(), level: Number(level) }] : lines.map((line) => ({ text: line }));
}

/** Takes every run of text but the unread ones. Mammoth takes only those that it knows, and so loses the words under a pinyin guide. */
async function readBody(archive: Archive): Promise<Block[]> {
  const styles = await styleNames(archive);
  const paragraphs: Parameters<typeof blocksOf>[0][] = [];
  const open: typeof paragraphs = [];
  let [unread, isHidden] = [0, false];
  await archive.visit(archive.has("word/document2.xml") ? "word/document2.xml" : "word/document.xml", {
    open(name, attributes, parent) {
      if (UNREAD.has(name)) unread++;
      if (unread > 0) return;
      const [paragraph, value = ""] = [open.at(-1), attribute(attributes, "val")];
      if (name === "p") open.push({ text: "", style: "" });
      else if (name === "r") isHidden = false;
      else if (name === "vanish") isHidden = !["0", "false"].includes(value);
      else if (paragraph && name === "pStyle") paragraph.style = styles.get(value) ?? value;
      else if (paragraph && parent === "r") paragraph.text += SPACES[name] ?? "";
    },
    close(name, text) {
      const paragraph = open.at(-1);
      if (UNREAD.has(name)) unread--;
      else if (unread > 0 || !paragraph) return;
      else if (name === "t" && !isHidden) paragraph.text += text.replace(/[\r\n]+/g, " ");
      else if (name === "p") paragraphs.push(...open.splice(-1));
    },
  });
  return paragraphs.flatMap(blocksOf);
}

/** The body's text as Word shows it with its changes accepted. Footnotes, comments and pictures are left out. */
export function readDocx(path: string): Promise<Block[]> {
  const checkUnpacked = (bytes: number): void => {
    if (bytes > MOST_UNPACKED_MEGABYTES * 1e6)
      throw new SetupError(`${path} unpacks to over ${MOST_UNPACKED_MEGABYTES} MB of text. Save it as .txt.`);
  };
  return Archive.read(path, checkUnpacked, readBody).catch((error: NodeJS.ErrnoException) => {
    if (error instanceof SetupError) throw error;
    throw new SetupError(
      error.syscall
        ? `Cannot read ${path}: ${error.message}`
        : `${path} is not a Word document, or is damaged or has a password. Save it again as .docx.`,
    );
  });
}
