import { readTextFile, SetupError } from "@onetake/input";
import { parse } from "dotenv";

/** Settings as Windows' shells or a Chinese keyboard write them, which dotenv would pass over without a word. */
const MISTYPED = /^\s*(?:(?:set\s+|\$env:)(\w+)\s*=|(\w+)\s*[＝：])/i;

export function readDotenvFile(path: string): Record<string, string> {
  const text = readTextFile(path);
  const variables = parse(text);
  for (const [index, line] of text.split(/\r\n?|\n/).entries()) {
    const [, afterCommand, name = afterCommand] = MISTYPED.exec(line) ?? [];
    if (!name || name !== name.toUpperCase() || name in variables) continue;
    throw new SetupError(`Line ${index + 1} of ${path} does not set ${name}. Write ${name}=value, with a plain "=".`);
  }
  return variables;
}
