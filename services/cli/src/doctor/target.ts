import { type Environment, findCatalogue, parseEnvironment, readVariables } from "@onetake/config";
import { type Note, readNote } from "../local/data-folder.ts";

/** The service under examination. Whatever is absent is for a check to report. */
export interface Target {
  environment: Environment;
  url?: string;
  callerKey?: string;
  adminKey?: string;
  /** Whether this folder's catalogue and variables are the ones that the service runs on. */
  isDescribedHere: boolean;
}

export const NOT_DESCRIBED =
  "This folder does not describe the service at ONETAKE_URL. Run doctor where its workers run.";

export function findTarget(): Target {
  const environment = parseEnvironment(readVariables());
  const { ONETAKE_DATA_DIR: dataDir, REDIS_URL } = environment;
  const localUrl = readNote(dataDir, "url");
  const url = environment.ONETAKE_URL ?? localUrl;
  // The folder's keys belong to the folder's service, and are shown to no other.
  const ownKey = (note: Note): string | undefined => (url === localUrl ? readNote(dataDir, note) : undefined);
  // `api` and `worker` leave no address behind, so their folder is known by what they need.
  const runsRoles = !localUrl && REDIS_URL !== undefined && findCatalogue(environment) !== undefined;
  return {
    environment,
    url,
    callerKey: environment.ONETAKE_KEY ?? ownKey("caller-key"),
    adminKey: environment.ONETAKE_ADMIN_KEY ?? ownKey("admin-key"),
    isDescribedHere: url === localUrl || runsRoles,
  };
}
