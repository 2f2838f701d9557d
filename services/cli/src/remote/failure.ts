import { OnetakeError } from "@onetake/client";
import { SetupError } from "@onetake/input";
import { EXIT } from "./exit.ts";
import { printLines } from "./report.ts";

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
  printLines(message.split("\n"), process.stderr);
  process.exitCode = code;
}
