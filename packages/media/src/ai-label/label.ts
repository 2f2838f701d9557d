/** Which label a file that we write is to have. docs/labels.md has the rules, and where they come from. */
import { hash } from "node:crypto";
import { open } from "node:fs/promises";
import sharp from "sharp";
import { imageFormatOf } from "../image.ts";

export interface AiLabel {
  /** The JSON of China's GB 45438. */
  aigc?: string;
  /** IPTC's DigitalSourceType, for a picture. */
  sourceType?: string;
}

export interface Labelling {
  /** A model made it, so it gets a label of ours if it has none. */
  isGenerated?: boolean;
  producer?: string;
  /** We have set words on it. */
  isComposite?: boolean;
}

/** Stands for an operator who has not named themselves. */
const OUR_NAME = "Onetake";

const MARK = "ContentProducer";
/** A label with its signatures is shorter than this. */
const WINDOW_BYTES = 8_192;
/** A file's tags are within this of one of its ends, and ours come before its cover. */
const END_BYTES = 256 * 1_024;

const ENTITIES: Record<string, string> = { quot: '"', "#34": '"', amp: "&", lt: "<", gt: ">", apos: "'" };

const unescaped = (xml: Buffer): Buffer =>
  Buffer.from(xml.toString().replace(/&(#?\w+);/g, (whole, name: string) => ENTITIES[name] ?? whole));

function objectIn(text: string): string | undefined {
  const at = text.indexOf(MARK);
  const from = text.lastIndexOf("{", at);
  // A value may hold a brace itself.
  for (let to = text.indexOf("}", at); to > 0 && from >= 0; to = text.indexOf("}", to + 1)) {
    try {
      const json = text.slice(from, to + 1);
      if ("Label" in JSON.parse(json)) return json;
    } catch {
      continue;
    }
  }
}

/** Each container has several places for the label, and all of them hold its JSON as text, so that is what is looked for. */
export function aigcIn(bytes: Buffer): string | undefined {
  const around = (at: number): Buffer => bytes.subarray(Math.max(at - WINDOW_BYTES, at % 2), at + WINDOW_BYTES);
  const narrow = bytes.indexOf(MARK);
  if (narrow >= 0) return objectIn(around(narrow).toString());
  const wide = bytes.indexOf(Buffer.from(MARK, "utf16le"));
  if (wide < 1) return undefined;
  return (
    objectIn(new TextDecoder("utf-16le").decode(around(wide))) ??
    objectIn(new TextDecoder("utf-16be").decode(around(wide - 1)))
  );
}

export async function labelIn(bytes: Buffer): Promise<AiLabel> {
  if (!imageFormatOf(bytes)) return { aigc: aigcIn(bytes) };
  const { xmp, exif, comments = [] } = await sharp(bytes).metadata();
  const places = [xmp && unescaped(xmp), exif, ...comments.map(({ text }) => Buffer.from(text))];
  return {
    aigc: places.map((place) => place && aigcIn(place)).find(Boolean),
    sourceType: /digitalsourcetype\/(\w+)/.exec(xmp?.toString() ?? "")?.[1],
  };
}

/** The two ends of an audio file that is too large to read whole. */
export async function endsOf(path: string): Promise<Buffer> {
  const file = await open(path);
  try {
    const positions = [0, Math.max((await file.stat()).size - END_BYTES, 0)];
    return Buffer.concat(
      await Promise.all(
        positions.map(async (position) => (await file.read(Buffer.alloc(END_BYTES), { position })).buffer),
      ),
    );
  } finally {
    await file.close();
  }
}

/** A manifest signs the file's bytes, so even a label would break it. */
export const hasC2pa = (bytes: Buffer): boolean => bytes.includes("jumdc2pa");

export const isOurs = (aigc: string): boolean => aigc.includes(`"${MARK}":"${OUR_NAME}"`);

/** The first provider's label among the files that it is made from, or else our own. `id` tells its content from any other. */
export async function labelFor(
  sources: Buffer[],
  { isGenerated, producer = OUR_NAME, isComposite }: Labelling = {},
  id?: string,
): Promise<AiLabel> {
  const found = await Promise.all(sources.map(labelIn));
  const labels = found.flatMap(({ aigc }) => aigc ?? []);
  const own = (): string =>
    JSON.stringify({
      ...{
        Label: "1",
        [MARK]: producer,
        ProduceID: hash("sha256", id ?? Buffer.concat(sources)).slice(0, 32),
        ReservedCode1: "",
      },
      ...{ ContentPropagator: "", PropagateID: "", ReservedCode2: "" },
    });
  const aigc = labels.find((each) => !isOurs(each)) ?? (isGenerated ? own() : labels[0]);
  const usual = aigc && (isComposite ? "compositeSynthetic" : "trainedAlgorithmicMedia");
  const stated = found.find(({ sourceType }) => sourceType)?.sourceType;
  return { aigc, sourceType: isComposite ? (usual ?? stated) : (stated ?? usual) };
}
