import { formatCount, LIMITS, Problem } from "@onetake/contracts";
import { tidy } from "./cast.ts";
import { LINE_BREAK } from "./lines.ts";
import { scriptProblem } from "./mistakes.ts";
import type { Script } from "./transcript.ts";

/** Each line is a paragraph of the one role. Brackets, colons and stars are words like any other. */
export function parseProse(prose: string, mapping: ReadonlyMap<string, string | null>): Script {
  const [role, ...others] = mapping.keys();
  if (role === undefined || others.length > 0)
    throw Problem.ofField("voiceMapping", "must have exactly one role, since prose has one reader");
  const turns = prose
    .split(LINE_BREAK)
    .flatMap((line, at) => (tidy(line) ? { line: at + 1, role, text: tidy(line), directions: [] } : []));
  if (turns.length > LIMITS.paragraphs)
    throw scriptProblem(
      "too_long",
      `has more than ${formatCount(LIMITS.paragraphs)} paragraphs; split it into shorter ones`,
    );
  return { turns, unspoken: [], headings: [], strangers: [], mistakes: [] };
}
