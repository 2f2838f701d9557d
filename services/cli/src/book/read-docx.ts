import { SetupError } from "@onetake/config";
import mammoth from "mammoth";
import { z } from "zod";
import type { Block } from "./chapters.ts";

const Element = z.object({
  type: z.string(),
  value: z.string().optional(),
  styleName: z.string().nullish(),
  styleId: z.string().nullish(),
  get children() {
    return z.array(Element).optional();
  },
});
type Element = z.infer<typeof Element>;

const SPACES: Record<string, string> = { tab: " ", break: "\n" };

const textOf = ({ type, value, children = [] }: Element): string =>
  value ?? SPACES[type] ?? children.map(textOf).join("");

function blocksOf(element: Element): Block[] {
  if (element.type !== "paragraph") return element.children?.flatMap(blocksOf) ?? [];
  const style = element.styleName ?? element.styleId ?? "";
  // A table of contents would be read out with its page numbers.
  if (/^toc/i.test(style)) return [];
  const level = /^title$/i.test(style) ? "0" : /^(?:heading|标题) ?(\d)$/i.exec(style)?.[1];
  const lines = textOf(element)
    .split("\n")
    .map((line) => line.trim());
  return level ? [{ text: lines.join(" ").trim(), level: Number(level) }] : lines.map((text) => ({ text }));
}

/** The body's text as Word shows it with its changes accepted. Footnotes, comments and pictures are left out. */
export async function readDocx(path: string): Promise<Block[]> {
  let blocks: Block[] = [];
  const transformDocument = (document: object): object => {
    blocks = blocksOf(Element.parse(document));
    return { ...document, children: [] };
  };
  try {
    await mammoth.convertToHtml({ path }, { transformDocument });
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    throw new SetupError(
      code
        ? `Cannot read ${path}: ${message}`
        : `${path} is not a Word document, or is damaged or has a password. Save it again as .docx.`,
    );
  }
  return blocks;
}
