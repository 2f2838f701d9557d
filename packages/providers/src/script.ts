import { formatCount, LIMITS, Problem } from "@onetake/contracts";

interface ScriptTurn {
  line: number;
  /** Spelled as the caller spelled it, whatever the script's spelling. */
  role: string;
  text: string;
}

/** A stretch of one line. Without a role, it continues the turn above it. */
interface Stretch {
  role?: string;
  text: string;
}

type RoleFinder = (name: string) => string | undefined;

const LINE_BREAK = /\r\n|[\n\r\u0085\u2028\u2029]/;
const TAG = /(?:【(?<lenticular>[^【】]*)】|[[［](?<square>[^[\]［］【】]*)[\]］])(?: ?[:：])?/g;
const NAME_AND_COLON = /^([^:：]+)[:：]/;
/** A word or two, perhaps with a stage direction: `小明`, `Old Tom`, `店主（小声）`. */
const LIKE_A_NAME = /^(?:[\p{Script=Han}·]{1,4}\w?|\p{Lu}[\p{L}.]*(?: \p{Lu}\p{L}*)?) ?(?:[(（][^)）]*[)）])?$/u;
const QUOTED_NAME_CHARS = 40;

/** The turns of a script, in order. A turn's text may be empty. Throws a problem that names the line to mend. */
export function parseScript(script: string, roles: readonly string[]): ScriptTurn[] {
  const findRole = roleFinder(roles);
  const turns: { line: number; role: string; texts: string[] }[] = [];
  let namesByColon = false;

  for (const [index, saved] of script.split(LINE_BREAK).entries()) {
    const line = index + 1;
    const tidied = tidy(saved);
    const [, speaker] = NAME_AND_COLON.exec(tidied) ?? [];
    const isNamed = speaker !== undefined && findRole(speaker) !== undefined;
    // In a script that names its speakers this way, another name is a forgotten role, not words to read out.
    if (namesByColon && !isNamed && speaker && LIKE_A_NAME.test(speaker)) throw unmappedRole(line, speaker);
    if (isNamed || /^[【[［]/.test(tidied)) namesByColon = isNamed;

    for (const { role, text } of readLine(tidied, line, findRole)) {
      if (role !== undefined) turns.push({ line, role, texts: [] });
      if (turns.length > LIMITS.turns) {
        throw refusal(line, `goes past ${formatCount(LIMITS.turns)} turns; split the script into shorter ones`);
      }
      if (text === "") continue;
      const turn = turns.at(-1);
      if (!turn) throw refusal(line, "has text before the first turn; begin it with 【role】 or [role], or remove it");
      turn.texts.push(text);
    }
  }
  return turns.map(({ line, role, texts }) => ({ line, role, text: texts.join("\n") }));
}

function* readLine(text: string, line: number, findRole: RoleFinder): Generator<Stretch> {
  const [prefix = "", speaker] = NAME_AND_COLON.exec(text) ?? [];
  let role = speaker === undefined ? undefined : findRole(speaker);
  let from = role === undefined ? 0 : prefix.length;
  let opensWithSquareTag = false;

  for (const { 0: tag, index, groups = {} } of text.matchAll(TAG)) {
    if (index < from) continue;
    const name = groups.lenticular ?? groups.square ?? "";
    const tagged = findRole(name);
    if (groups.square !== undefined) {
      // Inside a line, square brackets are a direction such as [laughs], unless the line names its roles that way.
      if (index === 0) opensWithSquareTag = true;
      else if (!opensWithSquareTag || tagged === undefined) continue;
    }
    if (tagged === undefined) throw unmappedRole(line, name);
    yield { role, text: text.slice(from, index).trim() };
    role = tagged;
    from = index + tag.length;
  }
  yield { role, text: text.slice(from).trim() };
}

function roleFinder(roles: readonly string[]): RoleFinder {
  const fold = (name: string): string => tidy(name.normalize("NFKC")).toLowerCase();
  const exact = new Set(roles);
  const folded = new Map(roles.toReversed().map((role) => [fold(role), role]));
  return (name) => (exact.has(name.trim()) ? name.trim() : folded.get(fold(name)));
}

/** Every kind of space becomes a plain one, so that saving a script in another editor buys no turn again. */
const tidy = (text: string): string =>
  text
    .replaceAll(/\s+/g, " ")
    .replace(/^[ \u200b]+/, "")
    .trimEnd();

function unmappedRole(line: number, name: string): Problem {
  const shown = JSON.stringify(Array.from(name.trim()).slice(0, QUOTED_NAME_CHARS).join(""));
  return refusal(
    line,
    `has the unmapped role ${shown}; map it to a voice in voiceMapping, or to null to skip its turns`,
  );
}

const refusal = (line: number, message: string): Problem => Problem.ofField("script", `line ${line} ${message}`);
