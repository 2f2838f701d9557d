/** What the declarations of the commands share. */
import { type Command, InvalidArgumentError, Option } from "commander";
import { explainFailure } from "../remote/failure.ts";

const FOOTER = `
Talks to ONETAKE_URL with ONETAKE_KEY, else to the \`onetake up\` started in this folder.
Exit codes: 0 done, 1 failed, 2 refused or mistyped, 3 uncertain (it may have been billed).`;

export const YES = new Option("-y, --yes", "agree to the price without being asked");
export const ADMIN = new Option("--admin", "use the admin key: any tenant's job, and no limit on retries");

export const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value];

export function toNumber(text: string): number {
  if (!/^\d*\.?\d+$/.test(text)) throw new InvalidArgumentError("It must be a number, 0 or more.");
  return Number(text);
}

/** An unset variable in a script would otherwise drop a filter, and match every job. */
export function nonBlank(text: string): string {
  if (text.trim() === "") throw new InvalidArgumentError("It must not be empty.");
  return text;
}

export function toMetadata(text: string, earlier: Record<string, string> = {}): Record<string, string> {
  const [, name, value] = /^([^=]+)=(.*)$/s.exec(text) ?? [];
  if (name === undefined || value === undefined) throw new InvalidArgumentError("Write it as customer=42.");
  if (Object.hasOwn(earlier, name)) throw new InvalidArgumentError("A job has one value for each name.");
  return { ...earlier, [name]: value };
}

/** `load` imports the command's code only when it runs. Commander calls it with its arguments, then its options. */
export function runs(command: Command, load: () => Promise<(...args: never[]) => Promise<void>>): void {
  command
    .option("--json", "print the result as JSON")
    .addHelpText("after", FOOTER)
    .action((...args) => explainFailure(async () => (await load())(...(args as never[]))));
}
