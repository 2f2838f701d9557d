import { readFileSync } from "node:fs";
import { legacyHookDecode } from "@exodus/bytes/encoding.js";
import { SetupError } from "./setup-error.ts";

/**
 * Reads text as a browser would: a byte order mark wins, else it is in `encoding`, else UTF-8.
 * Only commands with an `--encoding` option pass one, so only their refusal offers that option.
 */
export function readTextFile(path: string, encoding?: string): string {
  const label = encoding ?? "UTF-8";
  let text: string;
  try {
    text = legacyHookDecode(readFileSync(path), label);
  } catch (error) {
    throw new SetupError(`Cannot read ${path} as ${label} text: ${(error as Error).message}`);
  }
  if (!/[\uFFFD\0]/.test(text)) return text;
  const option = encoding ? ", or name its encoding with --encoding (such as gb18030, utf-16le or windows-1252)" : "";
  throw new SetupError(`${path} is not ${label.toUpperCase()} text. Save it as UTF-8${option}.`);
}
