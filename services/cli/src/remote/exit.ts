/** How a command ends: its exit code, and what it says of a failure. */
import { OnetakeError } from "@onetake/client";
import type { Receipt } from "@onetake/contracts";
import { SetupError } from "@onetake/input";
import { tell } from "./report.ts";

export const EXIT = { ok: 0, failed: 1, usage: 2, uncertain: 3, interrupted: 130 } as const;

/** Doubt outranks failure, since it needs a decision and may have cost money. */
export function exitCodeFor(receipts: readonly Pick<Receipt, "status">[]): number {
  if (receipts.some(({ status }) => status === "Uncertain")) return EXIT.uncertain;
  return receipts.some(({ status }) => status === "Failed") ? EXIT.failed : EXIT.ok;
}

/** Runs a client command, and turns the failures that it can foresee into a message and an exit code. */
export async function explainFailure(command: () => Promise<void>): Promise<void> {
  try {
    await command();
  } catch (error) {
    if (error instanceof SetupError) return fail(error.message, EXIT.usage);
    if (error instanceof OnetakeError) {
      const hint = error.transient
        ? "\nSee that `onetake up` is running, or check ONETAKE_URL. Then run this again."
        : "";
      const isRefusal = error.problem && error.problem.status < 500;
      return fail(error.message + hint, isRefusal ? EXIT.usage : EXIT.failed);
    }
    // The system refused something, such as a write to a full disk.
    if (error instanceof Error && ("syscall" in error || error.name === "StorageError"))
      return fail(error.message, EXIT.failed);
    throw error;
  }
}

function fail(message: string, code: number): void {
  tell(...message.split("\n"));
  process.exitCode = code;
}
