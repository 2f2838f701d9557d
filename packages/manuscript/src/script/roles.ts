import { isSpeakable, LIMITS } from "@onetake/contracts";
import { castOf } from "./cast.ts";
import { isPlainlyDirection, SCENE } from "./directions.ts";
import { isLikeAName } from "./labels.ts";
import { isLone, readLines } from "./lines.ts";
import { parseScript } from "./parse-script.ts";

/** Knowing some roles shows how the script names its speakers, and so brings the others to light. */
const ROUNDS = 3;

/** The roles of a script that has no cast yet, or only part of one, in the order in which they first speak. */
export function findRoles(script: string, known: string[]): string[] {
  const mapping = new Map([...known, ...cueNames(script)].map((role) => [role, "any"]));
  for (let round = 1; ; round++) {
    const { turns, strangers } = parseScript(script, mapping);
    if (strangers.length === 0 || round === ROUNDS)
      return [...new Set([...turns.map(({ role }) => role), ...strangers])].slice(0, LIMITS.roles);
    const spellings = new Map(strangers.toReversed().map((name) => [name.toLowerCase(), name]));
    for (const name of spellings.values()) mapping.set(name, "any");
  }
}

/** A screenplay puts a name alone on its line. Only its coming again tells it from a heading. */
function cueNames(script: string): string[] {
  const counts = new Map<string, number>();
  for (const { label, text } of readLines(script, castOf(new Map()))) {
    const isCue = label && isLone(label) && !label.isBracketed && !SCENE.test(text);
    if (isCue && isSpeakable(label.name) && isLikeAName(label.name) && !isPlainlyDirection(label.name))
      counts.set(label.name, (counts.get(label.name) ?? 0) + 1);
  }
  return [...counts].flatMap(([name, count]) => (count > 1 ? name : []));
}
