import type { Voice } from "@onetake/catalogue";
import type { EpisodeContent, FieldError } from "@onetake/contracts";
import { LINE_BREAK, type ScriptOutline } from "@onetake/manuscript";

/** Reads prose, and a text that names no roles. */
export const READER = "narrator";

/** The voices that, by their names and descriptions, speak the language that most of the script is in. */
export function voicesFitting(script: string, voices: Voice[]): string[] {
  const words = script.replace(/^[^\s:：]{1,20}[:：]/gm, "");
  const count = (pattern: RegExp): number => words.match(pattern)?.length ?? 0;
  const isChinese = count(/\p{sc=Han}/gu) > count(/\p{sc=Latin}+/gu);
  return voices
    .filter(
      ({ id, description }) => /(?<![a-z])zh|mandarin|chinese|\p{sc=Han}/iu.test(`${id} ${description}`) === isChinese,
    )
    .map(({ id }) => id);
}

/** Each role's voice: the one that was picked, else the front matter's, else its usual one, else the one least used. */
export function castOf(episode: EpisodeContent, outline: ScriptOutline, voices: Voice[]): Record<string, string> {
  const named = new Map([
    ...Object.entries(episode.usualVoices).filter(([, id]) => voices.some((voice) => voice.id === id)),
    ...Object.entries(outline.settings.voices ?? {}),
    ...Object.entries(episode.voices),
  ]);
  const roles = outline.roles.length > 0 ? outline.roles : [READER];
  const fitting = voicesFitting(outline.script, voices);
  const offered = fitting.length > 0 ? fitting : voices.map(({ id }) => id);
  const usesOf = (id: string): number => roles.filter((role) => named.get(role) === id).length;
  for (const role of roles)
    if (!named.has(role)) named.set(role, offered.toSorted((a, b) => usesOf(a) - usesOf(b))[0] ?? "");
  return Object.fromEntries(roles.map((role) => [role, named.get(role) ?? ""]));
}

/** By line, a voice to try where the line's own cannot read it. */
export function otherReaders(script: string, errors: FieldError[], voices: Voice[]): Record<string, string> {
  const lines = script.split(LINE_BREAK);
  const others: Record<string, string> = {};
  for (const { reason, line = 0, subject } of errors) {
    const other = voicesFitting(lines[line - 1] ?? "", voices).find((id) => id !== subject);
    if (reason === "voice_cannot_read" && other) others[line] = other;
  }
  return others;
}
