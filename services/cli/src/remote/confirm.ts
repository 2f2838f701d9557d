import { createInterface } from "node:readline";
import { SetupError } from "@onetake/input";
import { formatMoney } from "./format.ts";
import { tell } from "./report.ts";

/** Returns if the work is free or the spending is agreed to, and throws otherwise. */
export async function confirmSpend(
  { currency, estimated, saved }: { currency: string; estimated: number; saved?: number },
  summary: string,
  { yes }: { yes?: boolean },
): Promise<void> {
  if (estimated === 0) return;
  const saving = saved ? ` (reuse saves ${formatMoney(saved, currency)})` : "";
  tell(`${summary}: ${formatMoney(estimated, currency)}${saving}`);
  if (!yes) await confirm("Buy it?", "Nothing was bought", "agree to this price");
}

/** Throws unless a person says yes. */
export async function confirm(question: string, otherwise: string, whatYesDoes: string): Promise<void> {
  if (!canAsk()) throw new SetupError(`${otherwise}: there is no terminal to ask on. Add --yes to ${whatYesDoes}.`);
  if (!/^y(es)?$/i.test((await ask(`${question} [y/N] `)).normalize("NFKC").trim()))
    throw new SetupError(`${otherwise}.`);
}

export const canAsk = (): boolean => process.stdin.isTTY && process.stderr.isTTY;

/** Ctrl-C and Ctrl-D give an empty answer. */
function ask(question: string): Promise<string> {
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  return new Promise<string>((resolve) => {
    terminal.once("close", () => resolve("")).question(question, resolve);
  }).finally(() => terminal.close());
}
