/** Puts together what two tabs have made of one episode, so that nothing typed in either is lost. */
import { canonicalJson, type EpisodeContent } from "@onetake/contracts";

export const isSame = (a: unknown, b: unknown): boolean => canonicalJson(a) === canonicalJson(b);

/** The one stretch of `before` that has changed, and what stands there now. */
export function changeBetween(before: string[], after: string[]): { from: number; to: number; put: string[] } {
  const shortest = Math.min(before.length, after.length);
  let [from, tail] = [0, 0];
  while (from < shortest && before[from] === after[from]) from++;
  while (from + tail < shortest && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  return { from, to: before.length - tail, put: after.slice(from, after.length - tail) };
}

/** Where both have changed the same lines, both versions stay, one below the other. */
function mergeLines(base: string, mine: string, theirs: string): string {
  if (mine === base || theirs === base) return mine === base ? theirs : mine;
  const [old, merged] = [base.split("\n"), theirs.split("\n")];
  const [my, their] = [changeBetween(old, mine.split("\n")), changeBetween(old, merged)];
  const growth = merged.length - old.length;
  if (my.to <= their.from && my.from < their.from) merged.splice(my.from, my.to - my.from, ...my.put);
  else if (my.from >= their.to && my.from > their.from) merged.splice(my.from + growth, my.to - my.from, ...my.put);
  else {
    const known = new Set([...old.slice(my.from, my.to), ...their.put]);
    merged.splice(their.from + their.put.length, 0, ...my.put.filter((line) => !known.has(line)));
  }
  return merged.join("\n");
}

function mergeFields<Fields extends object>(base: Fields, mine: Fields, theirs: Fields): Fields {
  const names = Object.keys({ ...base, ...mine }) as (keyof Fields)[];
  const changed = names.filter((name) => !isSame(base[name], mine[name]));
  return { ...theirs, ...Object.fromEntries(changed.map((name) => [name, mine[name]])) };
}

export const merge = (base: EpisodeContent, mine: EpisodeContent, theirs: EpisodeContent): EpisodeContent => ({
  ...mergeFields(base, mine, theirs),
  script: mergeLines(base.script, mine.script, theirs.script),
  title: mergeLines(base.title, mine.title, theirs.title).replace("\n", " / "),
  voices: mergeFields(base.voices, mine.voices, theirs.voices),
  files: mergeFields(base.files, mine.files, theirs.files),
});
