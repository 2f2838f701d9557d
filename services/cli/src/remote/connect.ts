import { Onetake } from "@onetake/client";
import { parseEnvironment, readVariables } from "@onetake/config";
import { SetupError } from "@onetake/input";
import { findService } from "./find-service.ts";

const VARIABLES = { caller: "ONETAKE_KEY", admin: "ONETAKE_ADMIN_KEY" };

/** About four seconds. Someone is watching, and running the command again picks up where it stopped. */
const RETRIES = 4;

export function connect(role: "caller" | "admin" = "caller"): Onetake {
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
