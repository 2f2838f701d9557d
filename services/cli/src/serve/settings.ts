import {
  type Environment,
  findCatalogue,
  inFile,
  parseCatalogue,
  parseEnvironment,
  readTextFile,
  readVariables,
  SetupError,
} from "@onetake/config";
import { BUILTIN_CATALOGUE, Catalogue } from "@onetake/providers";

export interface Settings {
  environment: Environment;
  catalogue: Catalogue;
}

/** Reads and checks everything once, so that a mistake stops the start and not a job. */
export function readSettings(): Settings {
  const environment = parseEnvironment(readVariables());
  const path = findCatalogue(environment);
  if (!path) return { environment, catalogue: new Catalogue(BUILTIN_CATALOGUE) };
  const yaml = readTextFile(path);
  return { environment, catalogue: inFile(path, () => new Catalogue(parseCatalogue(yaml))) };
}

export function required(environment: Environment, name: "REDIS_URL" | "ONETAKE_ADMIN_KEY"): string {
  const value = environment[name];
  if (value) return value;
  throw new SetupError(`${name} is required for this role. Set it, or run \`onetake up\`, which provides its own.`);
}
