/** A program's arguments, in which a caller's text is never an option and never code. */
import { basename } from "node:path";
import { SetupError } from "@onetake/input";
import {
  fillText,
  hasAllValues,
  isLonePlaceholder,
  placeholdersIn,
  type Values,
} from "../../templates/placeholders.ts";
import { CALLERS_TEXT } from "../../templates/values.ts";
import type { Command } from "./settings.ts";

const INTERPRETER = /^((ba|da|z|k|a|fi)?sh|python[\d.]*|node|perl|ruby|php|osascript)(\.exe)?$/i;
const CODE_OPTION = /^(-[a-z]{0,2}[cepr]|--?(eval|print|command))$/;

/** These join their arguments into a line, and read that as code. */
const JOINS_ARGUMENTS = /^(ssh|cmd|powershell|pwsh|wsl|su)(\.exe)?$/i;

const hasCallersText = (argument: string): boolean =>
  placeholdersIn(argument).some((name) => CALLERS_TEXT.includes(name));

/** The place of the first argument in which a caller's text would be run as code, or else -1. */
function codeIn(run: string[], interpreter: number): number {
  const places = [...run.keys()].filter((at) => at > interpreter && hasCallersText(run[at] ?? ""));
  if (JOINS_ARGUMENTS.test(basename(run[interpreter] ?? ""))) return places[0] ?? -1;
  const first = run.findIndex(
    (argument, at) => at > interpreter && (CODE_OPTION.test(argument) || !argument.startsWith("-")),
  );
  const script = CODE_OPTION.test(run[first] ?? "") ? first + 1 : first;
  return places.find((at) => at === script || /^-[a-z]*c$/.test(run[at - 1] ?? "")) ?? -1;
}

export function checkCommand({ run, stdin = "" }: Command, at: string): void {
  if (placeholdersIn(run[0]).length > 0)
    throw new SetupError(`${at}.run.0 names the program, and takes no placeholder.`);
  // An interpreter may stand behind another program, such as env or timeout.
  const interpreter = run.findIndex((argument) =>
    [INTERPRETER, JOINS_ARGUMENTS].some((name) => name.test(basename(argument))),
  );
  if (interpreter < 0) return;
  const operands = run.slice(interpreter + 1).filter((argument) => !argument.startsWith("-"));
  const runsInput = hasCallersText(stdin) && operands.length <= (basename(run[interpreter] ?? "") === "ssh" ? 1 : 0);
  const place = runsInput ? "stdin" : codeIn(run, interpreter) >= 0 && `run.${codeIn(run, interpreter)}`;
  if (place)
    throw new SetupError(
      `${at}.${place} would let ${run[interpreter]} run a caller's text as code. Give it a script that reads the text from stdin.`,
    );
}

/** Why a caller's text cannot fill the placeholder of this name. */
export function objectionTo(run: string[], name: string, text: string): string | undefined {
  const holdsIt = (argument: string): boolean => placeholdersIn(argument).includes(name);
  if (text.includes("\0") && run.some(holdsIt)) return "has a NUL character, which an argument cannot hold; remove it";
  const options = run.includes("--") ? run.slice(0, run.indexOf("--")) : run;
  // Another placeholder before the text may be empty.
  const beginsAnArgument = options.some((argument) => holdsIt(argument) && argument.startsWith("{{"));
  if (beginsAnArgument && text.startsWith("-"))
    return 'begins with "-", which the program would take for an option; reword it';
}

/** An argument whose placeholder has no value is left out, with the option that stands before it. */
export function argumentsOf(run: string[], values: Values): string[] {
  const isMissing = (argument = ""): boolean => !hasAllValues(argument, values);
  const losesValue = (option: string, value = ""): boolean =>
    /^--?[^-=][^=]*$/.test(option) && isLonePlaceholder(value) && isMissing(value);
  return run
    .filter((argument, at) => !isMissing(argument) && !losesValue(argument, run[at + 1]))
    .map((argument) => fillText(argument, values));
}
