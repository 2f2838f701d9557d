/** Scripts that programs write name speakers and pauses with tags. */
import { MARKUP_NAMES } from "../markdown/inline.ts";
import type { Cast } from "./cast.ts";

const TAG = /<(\/?)([\p{L}][\p{L}\p{N} _.-]{0,40})>/gu;
const MARKUP = new RegExp(`^(?:${MARKUP_NAMES}|s|code|break)$`, "i");
const NUMBERED_SPEAKER = /^(?:person|speaker|host|guest)[ _]?\d+$/i;

const BREAK = /<break\b(?:[^<>]*?\btime\s*=\s*["'“”]?([\d.]+ ?m?s)\b)?[^<>]*>(?:\s*<\/break>)?/gi;

/** `<break time="2s"/>` becomes `[pause 2s]`. */
export const withPlainPauses = (text: string): string =>
  text.replace(BREAK, (_, time?: string) => `[pause ${time ?? "0.5s"}]`);

/** Gives the function that cuts a line before each speaker's tag, and writes `<Ana>` as `[Ana]`. */
export function speakerTagReader(script: string, cast: Cast): (line: string) => string[] {
  const closed = new Set([...script.matchAll(TAG)].flatMap(([, slash, name]) => (slash ? [name] : [])));
  const isSpeaker = (name: string): boolean =>
    cast(name)
      ? !MARKUP.test(name) || /^\p{Lu}/u.test(name)
      : NUMBERED_SPEAKER.test(name) || (closed.has(name) && /^\P{Ll}/u.test(name) && !MARKUP.test(name));
  return (line) => {
    const marked = line.replace(TAG, (tag, slash: string, name: string) =>
      !isSpeaker(name) ? tag : slash ? "" : `\n[${name}] `,
    );
    return marked === line ? [line] : marked.split("\n").filter((piece) => piece.trim());
  };
}
