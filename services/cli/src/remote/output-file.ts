import { createHash } from "node:crypto";
import { accessSync, constants, createReadStream, mkdirSync, renameSync, statSync, writeFileSync } from "node:fs";
import { dirname, extname } from "node:path";
import { pipeline } from "node:stream/promises";
import { SetupError } from "@onetake/input";

/** The format that a path's extension stands for. */
export function formatOf<Format>(path: string, formats: Record<`.${string}`, Format>): Format {
  const format = formats[`.${extname(path).slice(1).toLowerCase()}`];
  if (format) return format;
  const choices = new Intl.ListFormat("en", { type: "disjunction" }).format(Object.keys(formats));
  throw new SetupError(`The name given to -o sets the format, so it must end in ${choices}.`);
}

export const AUDIO_FORMATS = { ".wav": "wav", ".mp3": "mp3" } as const;
export const IMAGE_FORMATS = { ".png": "png", ".jpg": "jpeg", ".jpeg": "jpeg", ".webp": "webp" } as const;

/** The path with its extension replaced. */
export const beside = (path: string, ending: string): string =>
  path.slice(0, path.length - extname(path).length) + ending;

/** Makes the file's folder, and finds out now, before anything is bought, if the file cannot be written. */
export function prepareOutput(path: string): void {
  try {
    mkdirSync(dirname(path), { recursive: true });
    accessSync(dirname(path), constants.W_OK);
    if (statSync(path, { throwIfNoEntry: false })?.isDirectory()) throw new Error("it is a folder");
  } catch (error) {
    throw new SetupError(`Cannot write ${path}: ${(error as Error).message}`);
  }
}

export function replaceFile(path: string, content: string | Uint8Array): void {
  writeFileSync(`${path}.part`, content, { flush: true });
  renameSync(`${path}.part`, path);
}

/** Undefined if there is no such file. */
export function hashOfFile(path: string): Promise<string | undefined> {
  const hash = createHash("sha256");
  return pipeline(createReadStream(path), hash).then(
    () => hash.digest("hex"),
    () => undefined,
  );
}
