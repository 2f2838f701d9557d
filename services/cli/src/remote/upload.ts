import { existsSync } from "node:fs";
import { readFile, stat } from "node:fs/promises";
import { basename } from "node:path";
import { type Onetake, OnetakeError } from "@onetake/client";
import { FileId, JobId, LIMITS, printable } from "@onetake/contracts";
import { SetupError } from "@onetake/input";

const REASONS: Record<string, string> = {
  ENOENT: "there is no such file",
  EISDIR: "it is a folder",
  EACCES: "it may not be read",
};

/** Gives the ID of the file at `path`, which is uploaded unless the service has it. An ID stands for itself. */
export async function idOfFile(client: Onetake, path: string): Promise<string> {
  if (FileId.or(JobId).safeParse(basename(path)).success && !existsSync(path)) return basename(path);
  try {
    if ((await stat(path)).size > LIMITS.fileBytes)
      throw new SetupError(`it is over ${LIMITS.fileBytes / 1024 / 1024} MB`);
    return (await client.upload(await readFile(path))).id;
  } catch (error) {
    if (error instanceof OnetakeError && !(error.problem && [400, 413].includes(error.problem.status))) throw error;
    const { code = "", message } = error as NodeJS.ErrnoException;
    throw new SetupError(`Cannot use ${printable(path)}: ${(REASONS[code] ?? message).replace(/\.$/, "")}.`);
  }
}
