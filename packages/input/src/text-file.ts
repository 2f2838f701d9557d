import { readFileSync } from "node:fs";
import { legacyHookDecode } from "@exodus/bytes/encoding.js";
import { kindOfFile } from "./file-kind.ts";
import { SetupError } from "./setup-error.ts";

/**
 * Reads text as a browser would: a byte order mark wins, else it is in `encoding`, else UTF-8.
 * Only commands with an `--encoding` option pass one, so only their refusal offers that option.
 */
export const readTextFile = (path: string, encoding?: string): string => decodeText(path, readBytes(path), encoding);

/** `path` names the bytes in a refusal. */
export function decodeText(path: string, bytes: Buffer, encoding?: string): string {
  const label = encoding ?? "UTF-8";
  const kind = kindOfFile(path, bytes);
  if (kind) throw new SetupError(`${path} is ${kind}, not plain text. Copy what it holds into a plain text file.`);
  let text: string;
  try {
    text = legacyHookDecode(bytes, label);
  } catch (error) {
    throw new SetupError(`Cannot read ${path} as ${label} text: ${(error as Error).message}`);
  }
  const at = text.search(/[\uFFFD\0]/);
  if (at < 0) return text;
  const line = text.slice(0, at).split(/\r\n?|\n/).length;
  const option = encoding ? ", or name its encoding with --encoding (such as gb18030, utf-16le or windows-1252)" : "";
  throw new SetupError(
    text[at] === "\0"
      ? `${path} has a NUL character on line ${line}. Remove it. If the file is UTF-16, save it as UTF-8${option}.`
      : `${path} is not ${label.toUpperCase()} text, or has a damaged character (\uFFFD), on line ${line}. Save it as UTF-8${option}.`,
  );
}

export function readBytes(path: string): Buffer {
  try {
    return readFileSync(path);
  } catch (error) {
    throw new SetupError(`Cannot read ${path}: ${(error as Error).message}`);
  }
}
