/** Word's automatic numbers, which stand nowhere in a document's text. */
import { writeNumber } from "../book/numbers.ts";
import type { Archive } from "./archive.ts";
import { attribute, type Format } from "./docx-styles.ts";

interface Level {
  start: number;
  format: string;
  text: string;
  /** The style whose paragraphs are of this level without saying so. */
  style?: string;
}

/** Lists that share a definition count on together, unless one says that it starts anew. */
interface Definition {
  levels: Level[];
  counts: (number | undefined)[];
}

function spell(number: number, format = ""): string {
  if (/^(?:chinese|japanese|taiwanese|ideograph)/.test(format)) return writeNumber(number, "han");
  if (format.endsWith("Roman")) return writeNumber(number, "roman");
  return format.endsWith("Letter") ? String.fromCharCode(65 + ((number - 1) % 26)) : String(number);
}

/** Gives the function that counts each paragraph in turn, and gives its number as Word shows it. */
export async function readNumbering(archive: Archive): Promise<(format: Format) => string> {
  const definitions = new Map<string, Definition>();
  const lists = new Map<string, { definition?: Definition; restarts: Map<number, number> }>();
  let levels: Level[] = [];
  let list: ReturnType<typeof lists.get>;
  let depth = 0;
  if (archive.has("word/numbering.xml"))
    await archive.visit("word/numbering.xml", {
      open(name, attributes, parent) {
        const value = attribute(attributes) ?? "";
        const level = parent === "lvl" ? levels[depth] : undefined;
        if (name === "abstractNum")
          definitions.set(attribute(attributes, "abstractNumId") ?? "", { levels: (levels = []), counts: [] });
        else if (name === "num") {
          lists.set(attribute(attributes, "numId") ?? "", (list = { restarts: new Map() }));
          levels = [];
        } else if (name === "abstractNumId" && list) list.definition = definitions.get(value);
        else if (name === "lvl" || name === "lvlOverride") {
          depth = Math.min(Number(attribute(attributes, "ilvl")) || 0, 8);
          levels[depth] = { start: 1, format: "decimal", text: "" };
        } else if (name === "startOverride") list?.restarts.set(depth, Number(value));
        else if (level && name === "start") level.start = Number(value);
        else if (level && name === "numFmt") level.format = value;
        else if (level && name === "lvlText") level.text = value;
        else if (level && name === "pStyle") level.style = value;
      },
    });

  return ({ numId = "", depth: stated, style }) => {
    const { definition, restarts } = lists.get(numId) ?? {};
    const { levels = [], counts = [] } = definition ?? {};
    const depth =
      stated ??
      Math.max(
        0,
        levels.findIndex((level) => level?.style === style),
      );
    const level = levels[depth];
    if (!level || level.format === "bullet") return "";
    counts[depth] = restarts?.get(depth) ?? (counts[depth] ?? level.start - 1) + 1;
    counts.length = depth + 1;
    restarts?.delete(depth);
    return level.text.replace(/%(\d)/g, (_, place: string) => {
      const shown = levels[Number(place) - 1];
      return shown?.format === "none" ? "" : spell(counts[Number(place) - 1] ?? shown?.start ?? 1, shown?.format);
    });
  };
}
