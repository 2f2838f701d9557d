/** How a command reaches the service. */
import { Onetake, OnetakeError } from "@onetake/client";
import { type Environment, parseEnvironment, readVariables } from "@onetake/config";
import { SetupError } from "@onetake/input";
import { type Note, readNote } from "@onetake/server/local/data-folder";

const VARIABLES = { caller: "ONETAKE_KEY", admin: "ONETAKE_ADMIN_KEY" };

/** About four seconds. Someone is watching, and running the command again picks up where it stopped. */
const RETRIES = 4;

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

export function connect({ admin }: { admin?: boolean } = {}): Onetake {
  const role = admin ? "admin" : "caller";
  const environment = parseEnvironment(readVariables());
  const { url, [`${role}Key` as const]: key } = findService(environment);
  if (!url) {
    throw new SetupError(
      `Onetake has not been started from ${environment.ONETAKE_DATA_DIR}. Run \`onetake up\` in another terminal, or set ONETAKE_URL and ${VARIABLES[role]}.`,
    );
  }
  if (!key) throw new SetupError(`Set ${VARIABLES[role]} to the ${role} key for ${url}.`);
  return new Onetake({ url, key, retries: RETRIES });
}

/** For a `catch`: gives the service's refusal, or its silence, as a value. Any other fault is thrown on. */
export function asRefusal(error: unknown): OnetakeError {
  if (error instanceof OnetakeError) return error;
  throw error;
}
