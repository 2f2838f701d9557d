import { check } from "@onetake/contracts";
import type { z } from "zod";

/** Something for the person at the keyboard to mend. Its message is printed without a stack. */
export class SetupError extends Error {}

/** Parses settings, naming each bad one. `at` is the path that leads to `value`. */
export function parseSettings<S extends z.ZodType>(schema: S, value: unknown, at = ""): z.output<S> {
  const result = check(schema, value);
  if (!result.errors) return result.data;
  const lines = result.errors.map(({ path, message }) => {
    return `${[at, path].filter(Boolean).join(".") || "The top level"} ${message}.`;
  });
  throw new SetupError(lines.join("\n"));
}

/** Runs `read`, and says in which file a mistake that it finds is. */
export function inFile<T>(path: string, read: () => T): T {
  try {
    return read();
  } catch (error) {
    if (!(error instanceof SetupError)) throw error;
    throw new SetupError(`In ${path}:\n${error.message.replace(/^/gm, "  ")}`);
  }
}
