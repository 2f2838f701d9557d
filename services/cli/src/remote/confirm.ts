import { createInterface } from "node:readline";
import { SetupError } from "@onetake/config";
import { printable } from "@onetake/contracts";
import { formatMoney } from "./money.ts";

/** Returns if the work is free or the spending is agreed to, and throws otherwise. */
export async function confirmSpend(
  { currency, estimated, saved }: { currency: string; estimated: number; saved?: number },
  summary: string,
  { yes }: { yes?: boolean },
): Promise<void> {
  if (estimated === 0) return;
  const saving = saved ? ` (reuse saves ${formatMoney(saved, currency)})` : "";
  console.error(`${printable(summary)}: ${formatMoney(estimated, currency)}${saving}`);
  if (yes) return;
  if (!canAsk()) {
    throw new SetupError("Nothing was bought: there is no terminal to ask on. Add --yes to agree to this price.");
  }
  if (!(await agrees("Buy it?"))) throw new SetupError("Nothing was bought.");
}

export const canAsk = (): boolean => process.stdin.isTTY && process.stderr.isTTY;

export const agrees = async (question: string): Promise<boolean> =>
  /^y(es)?$/i.test((await ask(`${question} [y/N] `)).normalize("NFKC").trim());

/** Ctrl-C and Ctrl-D give an empty answer. */
function ask(question: string): Promise<string> {
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  return new Promise<string>((resolve) => {
    terminal.once("close", () => resolve("")).question(question, resolve);
  }).finally(() => terminal.close());
}
