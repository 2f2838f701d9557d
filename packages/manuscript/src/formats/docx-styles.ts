/** The formatting of a Word document that decides what is read, from a paragraph, a run or the styles behind them. */
import type { Archive, Attributes } from "./archive.ts";

export interface Format {
  style?: string;
  /** 0 is a title, and Infinity is body text. */
  level?: number;
  numId?: string;
  depth?: number;
  isContents?: boolean;
  isDropCap?: boolean;
  isHidden?: boolean;
  isStruck?: boolean;
  isRaised?: boolean;
}

export const attribute = (attributes: Attributes, name = "val"): string | undefined =>
  Object.entries(attributes).find(([key]) => key.replace(/^.*:/, "") === name)?.[1];

/** What one element among the properties sets. */
export function formatIn(name: string, attributes: Attributes): Format {
  const value = attribute(attributes) ?? "";
  const isOn = !["0", "false", "off"].includes(value);
  if (["pStyle", "rStyle", "basedOn"].includes(name)) return { style: value };
  if (name === "outlineLvl") return { level: Number(value) < 9 ? Number(value) + 1 : Infinity };
  if (name === "numId") return { numId: value };
  if (name === "ilvl") return { depth: Number(value) };
  if (name === "framePr") return { isDropCap: ["drop", "margin"].includes(attribute(attributes, "dropCap") ?? "") };
  if (name === "vanish") return { isHidden: isOn };
  if ((name === "strike" || name === "dstrike") && isOn) return { isStruck: true };
  return name === "vertAlign" ? { isRaised: value === "superscript" } : {};
}

/** A style's ID may be only a number, as in a Chinese Word, while its name is always English. */
function formatNamed(name: string): Format {
  const level = /^title$/i.test(name) ? "0" : /^(?:heading|标题) ?(\d)$/i.exec(name)?.[1];
  if (level) return { level: Number(level) };
  return /^(?:toc|table of figures|目录)/i.test(name) ? { isContents: true } : {};
}

/** Word lets a chain of styles be about this long, and a damaged file may have a circle. */
const LONGEST_CHAIN = 12;

/** Gives the function that lays a format over all that it inherits. */
export async function readStyles(archive: Archive): Promise<(own: Format) => Format> {
  const styles = new Map<string, Format>();
  let style: Format = {};
  if (archive.has("word/styles.xml"))
    await archive.visit("word/styles.xml", {
      open(name, attributes, parent) {
        if (name === "style") styles.set(attribute(attributes, "styleId") ?? "", (style = {}));
        else if (name === "name" && parent === "style") Object.assign(style, formatNamed(attribute(attributes) ?? ""));
        else Object.assign(style, formatIn(name, attributes));
      },
    });
  const resolve = (own: Format, steps = 0): Format =>
    own.style === undefined || steps > LONGEST_CHAIN
      ? own
      : { ...resolve(styles.get(own.style) ?? formatNamed(own.style), steps + 1), ...own };
  return resolve;
}
