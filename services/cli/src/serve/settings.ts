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
  const variables = readVariables();
  const environment = parseEnvironment(variables);
  const path = findCatalogue(environment);
  if (!path) return { environment, catalogue: new Catalogue(BUILTIN_CATALOGUE) };
  const yaml = readTextFile(path);
  return { environment, catalogue: inFile(path, () => new Catalogue(parseCatalogue(yaml), variables)) };
}

export function required(environment: Environment, name: "REDIS_URL" | "ONETAKE_ADMIN_KEY"): string {
  const value = environment[name];
  if (value) return value;
  throw new SetupError(`${name} is required for this role. Set it, or run \`onetake up\`, which provides its own.`);
}

/** Only a process with workers needs the providers' keys. */
export function requireProviderKeys({ providers }: Catalogue): void {
  const faults = [...providers.values()].flatMap(({ keyFault }) => keyFault ?? []);
  if (faults.length > 0) throw new SetupError(faults.join("\n"));
}
