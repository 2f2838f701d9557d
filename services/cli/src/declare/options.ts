/** What the declarations of the commands share. */
import { type Command, Option } from "commander";
import { explainFailure } from "../remote/exit.ts";

const FOOTER = `
Talks to ONETAKE_URL with ONETAKE_KEY, else to the \`onetake up\` started in this folder.
Exit codes: 0 done, 1 failed, 2 refused or mistyped, 3 uncertain (it may have been billed).`;

export const YES = new Option("-y, --yes", "agree to the price without being asked");

/** Commander calls it with the command's arguments, and then its options. */
type Action<Arg = never> = (...args: Arg[]) => Promise<void>;

/** Adds a command that is a client of a running service. */
export const clientCommand = (parent: Command, usage: string, description: string): Command =>
  parent
    .command(usage)
    .description(description)
    .option("--json", "print the result as JSON")
    .addHelpText("after", FOOTER);

/** The action that a module exports as `name`. The module is imported only when the command runs. */
export function from<Name extends string>(
  load: () => Promise<Record<NoInfer<Name>, Action>>,
  name: Name,
): Action<unknown> {
  return (...args) => explainFailure(async () => (await load())[name](...(args as never[])));
}
