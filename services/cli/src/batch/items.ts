/** Turns rows into requests, and finds what can be found wrong without the service. */
import {
  AudioFormat,
  check,
  ImageRequest,
  type JobRequestInput,
  type ModelList,
  SpeechRequest,
} from "@onetake/contracts";
import { contentId } from "../remote/content-id.ts";
import { deliveryOf, type DeliveryOptions } from "../remote/delivery.ts";
import { IMAGE_FORMATS, type ImageFormat } from "../remote/picture-format.ts";
import { pixelsOf, pronouncedIn, RowError, speedOf, textsOf } from "./cells.ts";
import { foldName, splitName } from "./file-names.ts";
import { findRepeats } from "./repeats.ts";
import type { Column, SheetRow } from "./table.ts";

export interface Item {
  row: number;
  /** The file's name without its extension. */
  stem: string;
  /** How a picture is to be saved. It is no part of the request, so that changing it buys nothing. */
  picture?: { extension: string; format: ImageFormat };
  request: Extract<JobRequestInput, { kind: "speech" | "image" }>;
}

export interface RowProblem {
  row: number;
  message: string;
}

export interface RowDefaults extends DeliveryOptions {
  voice?: string;
  model?: string;
  format?: string;
}

type Texts = Partial<Record<Column, string>>;

/** Two hashes: of what a provider is surely paid for, and of what Onetake may be able to change for free. */
const requestIdOf = (paid: object, free: object): string => contentId(contentId("batch", paid), free);

/** Equal for requests that can share one paid recording or picture. */
export const paidPartOf = (requestId: string): string => requestId.slice(0, requestId.lastIndexOf("-"));

/** The catalogue's spelling of an ID that a spreadsheet has capitalised. */
function spelledAs(offered: { id: string }[], id: string): string {
  const [match, another] = offered.filter((each) => each.id.toLowerCase() === id.toLowerCase());
  return match && !another ? match.id : id;
}

const bare = (format: string): string => format.toLowerCase().replace(/^(\.|image\/)/, "");

function speechOf(texts: Texts, extension: string | undefined, defaults: RowDefaults, { voices }: ModelList): object {
  const voice = texts.voice ?? defaults.voice ?? (voices.length === 1 ? voices[0]?.id : undefined);
  if (!voice) {
    const offered = voices.slice(0, 10).map(({ id }) => id);
    throw new RowError(
      `there is no voice. Fill in the voice column or add --voice; choose from ${offered.join(", ")}.`,
    );
  }
  const format = bare(texts.format ?? extension ?? defaults.format ?? "wav");
  if (extension && extension !== format) {
    throw new RowError(`name ends in .${extension}, but format is ${format}. Change one of them.`);
  }
  const paid = { text: texts.text, voiceId: spelledAs(voices, voice) };
  const pronounce = [...(defaults.pronounce ?? []), ...pronouncedIn(texts.pronunciations ?? "")];
  const delivery = deliveryOf({
    speed: texts.speed ? speedOf(texts.speed) : defaults.speed,
    emotion: texts.emotion ?? defaults.emotion,
    instructions: texts.instructions ?? defaults.instructions,
    pronounce: pronounce.length > 0 ? pronounce : undefined,
  });
  // Whether a change of delivery needs a new recording depends on the voice, so the service is left to decide.
  return { requestId: requestIdOf(paid, { format, ...delivery }), ...paid, format, ...delivery };
}

function imageOf(texts: Texts, defaults: RowDefaults, { imageModels }: ModelList): object {
  const named = texts.model ?? defaults.model;
  const model = named ? spelledAs(imageModels, named) : imageModels.find((each) => each.default)?.id;
  // Defaults are spelled out, so that typing them into the sheet later buys nothing.
  const size =
    (texts.width ?? texts.height)
      ? { width: pixelsOf("width", texts.width), height: pixelsOf("height", texts.height) }
      : imageModels.find(({ id }) => id === model)?.defaultSize;
  const paid = { prompt: texts.prompt, model, ...size };
  return { requestId: requestIdOf(paid, { title: texts.title }), ...paid, title: texts.title };
}

function pictureOf(texts: Texts, ending: string | undefined): Item["picture"] {
  // In a sheet of both kinds, an audio format is often filled down the whole column.
  const named = texts.format && !AudioFormat.safeParse(bare(texts.format)).success ? bare(texts.format) : undefined;
  const [ofName, ofColumn] = [ending, named].map((extension) => {
    if (!extension) return undefined;
    const format = Object.entries(IMAGE_FORMATS).find(([known]) => known === `.${extension}`)?.[1];
    if (!format) throw new RowError(`a picture cannot be saved as ${extension}. Choose png, jpg or webp.`);
    return { extension, format };
  });
  if (ofName && ofColumn && ofName.format !== ofColumn.format) {
    throw new RowError(`name ends in .${ending}, but format is ${named}. Change one of them.`);
  }
  return ofName ?? ofColumn;
}

/** The formats that an item's file may have. A picture that asks for none gets the model's. */
function formatsOf({ request, picture }: Item): (string | undefined)[] {
  if (request.kind === "speech") return [request.format];
  return picture ? [picture.format] : Object.values(IMAGE_FORMATS);
}

function itemOf(row: number, texts: Texts, defaults: RowDefaults, models: ModelList): Item {
  if (texts.text && texts.prompt) throw new RowError("there is both a text and a prompt. Give each a row of its own.");
  if (!texts.text && !texts.prompt) throw new RowError("there is no text or prompt. Fill one in, or clear the row.");
  const { stem, extension } = splitName(texts.name ?? String(row));
  const [kind, schema, body] = texts.text
    ? (["speech", SpeechRequest, speechOf(texts, extension, defaults, models)] as const)
    : (["image", ImageRequest, imageOf(texts, defaults, models)] as const);
  const { errors } = check(schema, body);
  if (errors) throw new RowError(errors.map(({ path, message }) => `${path} ${message}.`).join(" "));
  const picture = kind === "image" ? pictureOf(texts, extension) : undefined;
  return { row, stem, picture, request: { kind, ...body } as Item["request"] };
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
      for (const format of formatsOf(item)) claim(row, name, `${format}/${item.stem}`);
      items.push(item);
    } catch (error) {
      if (!(error instanceof RowError)) throw error;
      problems.push({ row, message: error.message });
    }
  }
  const repeats = findRepeats(rows, items);
  return { items, problems: [...problems, ...repeats.problems], notes: repeats.notes };
}
