/** A program's arguments, in which a caller's text is never an option and never code. */
import { basename } from "node:path";
import { SetupError } from "@onetake/config";
import {
  fillText,
  hasAllValues,
  isLonePlaceholder,
  placeholdersIn,
  type Values,
} from "../../templates/placeholders.ts";
import { CALLERS_TEXT } from "../../templates/values.ts";

const INTERPRETER = /^((ba|da|z|k|a|fi|pw)?sh|powershell|cmd|python[\d.]*|node|perl|ruby|php|osascript)(\.exe)?$/i;
const CODE_OPTION = /^(-[a-z]*[cepr]|--?(eval|print|command)|\/c)$/i;

const hasCallersText = (argument: string): boolean =>
  placeholdersIn(argument).some((name) => CALLERS_TEXT.includes(name));

export function checkArguments(run: string[], at: string): void {
  if (placeholdersIn(run[0]).length > 0) throw new SetupError(`${at}.0 names the program, and takes no placeholder.`);
  // An interpreter may stand behind another program, such as env or timeout.
  const interpreter = run.findIndex((argument) => INTERPRETER.test(basename(argument)));
  if (interpreter < 0) return;
  const first = run.findIndex(
    (argument, index) => index > interpreter && (CODE_OPTION.test(argument) || !argument.startsWith("-")),
  );
  const script = CODE_OPTION.test(run[first] ?? "") ? first + 1 : first;
  const isCode = (index: number): boolean =>
    index === script || (index > interpreter && /^-[a-z]*c$/.test(run[index - 1] ?? ""));
  const place = run.findIndex((argument, index) => isCode(index) && hasCallersText(argument));
  if (place >= 0)
    throw new SetupError(
      `${at}.${place} would let ${run[interpreter]} run a caller's text as code. Send the text to stdin, or as a later argument.`,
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
