import type { Environment } from "@onetake/config";
import { type Note, readNote } from "@onetake/server/local/data-folder";

export interface FoundService {
  url?: string;
  /** Where the data folder's own `up` last listened. */
  localUrl?: string;
  callerKey?: string;
  adminKey?: string;
}

/** The service that the environment names, else the one that `up` runs from the data folder. */
export function findService(environment: Environment): FoundService {
  const dataDir = environment.ONETAKE_DATA_DIR;
  const localUrl = readNote(dataDir, "url");
  const url = environment.ONETAKE_URL ?? localUrl;
  // The folder's keys belong to the folder's service, and are shown to no other.
  const ownKey = (note: Note): string | undefined => (url === localUrl ? readNote(dataDir, note) : undefined);
  return {
    url,
    localUrl,
    callerKey: environment.ONETAKE_KEY ?? ownKey("caller-key"),
    adminKey: environment.ONETAKE_ADMIN_KEY ?? ownKey("admin-key"),
  };
}
