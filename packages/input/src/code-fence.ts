import { SetupError } from "./setup-error.ts";

const FENCE = /^ {0,3}(`{3,}|~{3,})([^`\r\n]*)$/gm;

/**
 * The content of a file that was pasted from a chat, without its code fence and the talk around that. Lines keep
 * their numbers. A fence that follows content, as `isContent` judges it, is part of a value and stays.
 */
export function unfence(text: string, isContent: (before: string) => boolean): string {
  const [opening, ...others] = text.matchAll(FENCE);
  if (!opening) return text;
  const [line, mark = ""] = opening;
  const before = text.slice(0, opening.index);
  const start = opening.index + line.length;
  if (isContent(before)) {
    // A selection that began inside the block brings only the closing fence along.
    return others.length === 0 && line.trimEnd() === mark && !text.slice(start).trim() ? before : text;
  }
  const closing = others.find(([, other = "", info = ""]) => other.startsWith(mark) && !info.trim());
  if (closing && closing !== others.at(-1)) {
    throw new SetupError("The file holds several code blocks (```). Keep only the content of the one that is meant.");
  }
  return before.replace(/[^\r\n]+/g, "") + text.slice(start, closing?.index);
}
