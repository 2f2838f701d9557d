/** Turns rows into requests, and finds what is wrong with the sheet. What is wrong with a request, its quote says. */
import { AudioFormat, type ImageFormat, type JobRequestInput, type ModelList } from "@onetake/contracts";
import { contentId } from "../remote/content-id.ts";
import { mannerOf, type MannerOptions } from "../remote/manner.ts";
import { IMAGE_FORMATS } from "../remote/output-file.ts";
import { type Fit, sizeFields } from "../remote/picture-size.ts";
import { pixelsOf, pronouncedIn, RowError, seedOf, speedOf, textsOf } from "./cells.ts";
import { foldName, splitName } from "./file-names.ts";
import { pathsIn, type References } from "./references.ts";
import { findRepeats } from "./repeats.ts";
import type { Column, SheetRow } from "./table.ts";

export interface Item {
  row: number;
  /** The file's name without its extension. */
  stem: string;
  /** How a picture is to be saved. Changing it buys nothing. */
  picture?: { extension: string; format: ImageFormat };
  request: Extract<JobRequestInput, { kind: "speech" | "image" }>;
}

export interface RowProblem {
  row: number;
  message: string;
}

export interface RowDefaults extends MannerOptions, Fit {
  voice?: string;
  model?: string;
  format?: string;
  references?: References;
}

type Texts = Partial<Record<Column, string>>;

/** Equal rows get one ID, and so one job. Side files name their rows by it too. */
const requestIdOf = (paid: object, free: object): string => contentId(contentId("batch", paid), free);

/** The catalogue's spelling of an ID that a spreadsheet has capitalised. */
function spelledAs(offered: { id: string }[], id: string): string {
  const [match, another] = offered.filter((each) => each.id.toLowerCase() === id.toLowerCase());
  return match && !another ? match.id : id;
}

const bare = (format: string): string => format.toLowerCase().replace(/^(\.|image\/)/, "");

function speechOf(
  texts: Texts,
  extension: string | undefined,
  defaults: RowDefaults,
  { voices }: ModelList,
): Item["request"] {
  const voice = texts.voice ?? defaults.voice ?? (voices.length === 1 ? voices[0]?.id : undefined);
  if (!voice) {
    const offered = voices.slice(0, 10).map(({ id }) => id);
    throw new RowError(
      `there is no voice. Fill in the voice column or add --voice; choose from ${offered.join(", ")}.`,
    );
  }
  const named = bare(texts.format ?? extension ?? AudioFormat.safeParse(defaults.format).data ?? "wav");
  const format = AudioFormat.safeParse(named).data;
  if (!format) throw new RowError(`speech cannot be saved as ${named}. Choose wav or mp3.`);
  if (extension && extension !== format) {
    throw new RowError(`name ends in .${extension}, but format is ${format}. Change one of them.`);
  }
  const paid = { text: texts.text ?? "", voiceId: spelledAs(voices, voice) };
  const own = { ...texts, speed: speedOf(texts.speed), pronounce: pronouncedIn(texts.pronunciations) };
  const manner = mannerOf(own, mannerOf(defaults));
  return { kind: "speech", requestId: requestIdOf(paid, { format, ...manner }), ...paid, format, ...manner };
}

function referencesOf({ reference }: Texts, { references }: RowDefaults): string[] | undefined {
  const ids = pathsIn(reference).map((path) => {
    const id = references?.get(path);
    if (id instanceof RowError) throw id;
    return id ?? path;
  });
  return ids.length > 0 ? ids : undefined;
}

function imageOf(
  texts: Texts,
  format: ImageFormat | undefined,
  defaults: RowDefaults,
  { imageModels }: ModelList,
): Item["request"] {
  const named = texts.model ?? defaults.model;
  const model = named ? spelledAs(imageModels, named) : imageModels.find((each) => each.default)?.id;
  const offered = imageModels.find(({ id }) => id === model);
  const [width, height] = [pixelsOf("width", texts.width), pixelsOf("height", texts.height)];
  if ((width === undefined) !== (height === undefined))
    throw new RowError("width and height go together. Fill in both, or neither.");
  // Defaults are spelled out, so that typing them into the sheet later buys nothing.
  const size =
    width !== undefined && height !== undefined ? { width, height } : (defaults.size ?? offered?.defaultSize);
  const { output, ...bought } = sizeFields(offered, { size, format, maxBytes: defaults.maxBytes });
  const paid = {
    prompt: texts.prompt ?? "",
    model,
    seed: seedOf(texts.seed),
    references: referencesOf(texts, defaults),
  };
  const free = { title: texts.title, output };
  const requestId = requestIdOf({ ...paid, ...offered?.defaultSize, ...bought }, free);
  return { kind: "image", requestId, ...paid, ...bought, ...free };
}

function pictureOf(texts: Texts, ending: string | undefined, defaults: RowDefaults): Item["picture"] {
  // In a sheet of both kinds, an audio format is often filled down the whole column.
  const [named, usual] = [texts.format, defaults.format].map((text) =>
    text && !AudioFormat.safeParse(bare(text)).success ? bare(text) : undefined,
  );
  const [ofName, ofColumn, ofOption] = [ending, named, usual].map((extension) => {
    if (!extension) return undefined;
    const format = Object.entries(IMAGE_FORMATS).find(([known]) => known === `.${extension}`)?.[1];
    if (!format) throw new RowError(`a picture cannot be saved as ${extension}. Choose png, jpg or webp.`);
    return { extension, format };
  });
  if (ofName && ofColumn && ofName.format !== ofColumn.format) {
    throw new RowError(`name ends in .${ending}, but format is ${named}. Change one of them.`);
  }
  return ofName ?? ofColumn ?? ofOption;
}

/** The names that an item's file may have. A picture that asks for no format gets the model's. */
export function fileNamesOf({ stem, request, picture }: Item): string[] {
  if (request.kind === "speech") return [`${stem}.${request.format}`];
  return picture ? [`${stem}.${picture.extension}`] : Object.keys(IMAGE_FORMATS).map((ending) => stem + ending);
}

function itemOf(row: number, texts: Texts, defaults: RowDefaults, models: ModelList): Item {
  if (texts.text && texts.prompt) throw new RowError("there is both a text and a prompt. Give each a row of its own.");
  if (!texts.text && !texts.prompt) throw new RowError("there is no text or prompt. Fill one in, or clear the row.");
  const { stem, extension } = splitName(texts.name ?? String(row));
  if (texts.text) return { row, stem, request: speechOf(texts, extension, defaults, models) };
  const picture = pictureOf(texts, extension, defaults);
  return { row, stem, picture, request: imageOf(texts, picture?.format, defaults, models) };
}

export function itemsOf(
  rows: SheetRow[],
  defaults: RowDefaults,
  models: ModelList,
): { items: Item[]; problems: RowProblem[]; notes: string[] } {
  const items: Item[] = [];
  const problems: RowProblem[] = [];
  const owners = new Map<string, number>();
  const claim = (row: number, name: string, key: string): void => {
    const owner = owners.get(foldName(key)) ?? row;
    if (owner !== row) throw new RowError(`the name "${name}" is taken by row ${owner}. Rename one of them.`);
    owners.set(foldName(key), row);
  };
  for (const { row, cells, problem } of rows) {
    try {
      if (problem) throw new RowError(problem);
      const texts = textsOf(cells);
      const name = texts.name ?? String(row);
      claim(row, name, `name/${name}`);
      const item = itemOf(row, texts, defaults, models);
      for (const file of fileNamesOf(item)) claim(row, name, `file/${file.replace(/\.jpeg$/, ".jpg")}`);
      items.push(item);
    } catch (error) {
      if (!(error instanceof RowError)) throw error;
      problems.push({ row, message: error.message });
    }
  }
  const repeats = findRepeats(rows, items);
  return { items, problems: [...problems, ...repeats.problems], notes: repeats.notes };
}
