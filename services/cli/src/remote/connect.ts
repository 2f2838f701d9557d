import { Onetake } from "@onetake/client";
import { parseEnvironment, readVariables, SetupError } from "@onetake/config";
import { readNote } from "../local/data-folder.ts";

const KEYS = {
  caller: { variable: "ONETAKE_KEY", note: "caller-key" },
  admin: { variable: "ONETAKE_ADMIN_KEY", note: "admin-key" },
} as const;

/** About four seconds. Someone is watching, and running the command again picks up where it stopped. */
const RETRIES = 4;

/** A client of the service that the environment names, else of the one that `up` runs from the data folder. */
export function connect(role: "caller" | "admin" = "caller"): Onetake {
  const environment = parseEnvironment(readVariables());
  const dataDir = environment.ONETAKE_DATA_DIR;
  const { variable, note } = KEYS[role];
  const localUrl = readNote(dataDir, "url");
  const url = environment.ONETAKE_URL ?? localUrl;
  if (!url) {
    throw new SetupError(
      `Onetake has not been started from ${dataDir}. Run \`onetake up\` in another terminal, or set ONETAKE_URL and ${variable}.`,
    );
  }
  // The folder's keys belong to the folder's service, and are shown to no other.
  const key = environment[variable] ?? (url === localUrl ? readNote(dataDir, note) : undefined);
  if (!key) throw new SetupError(`Set ${variable} to the ${role} key for ${url}.`);
  return new Onetake({ url, key, retries: RETRIES });
}
