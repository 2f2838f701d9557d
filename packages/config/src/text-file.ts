import { readFileSync } from "node:fs";
import { legacyHookDecode } from "@exodus/bytes/encoding.js";
import { SetupError } from "./setup-error.ts";

/** Reads text as a browser would: a byte order mark wins, else it is UTF-8. */
export function readTextFile(path: string): string {
  let text: string;
  try {
    text = legacyHookDecode(readFileSync(path), "utf-8");
  } catch (error) {
    throw new SetupError(`Cannot read ${path}: ${(error as Error).message}`);
  }
  if (/[\uFFFD\0]/.test(text)) throw new SetupError(`${path} is not UTF-8 text. Save it as UTF-8.`);
  return text;
}
