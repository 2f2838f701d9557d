import { BUILTIN_CATALOGUE, Catalogue } from "@onetake/catalogue";
import {
  type Environment,
  findCatalogue,
  parseCatalogue,
  parseEnvironment,
  readVariables,
  type Variables,
} from "@onetake/config";
import { inFile, readTextFile, SetupError } from "@onetake/input";

/** What settings are made from. A sender gets these from its parent, so that a later edit of a file cannot part them. */
export interface Sources {
  variables: Variables;
  file?: { path: string; yaml: string };
  /** The reload that last read them. */
  reload?: string;
}

export interface Settings {
  sources: Sources;
  environment: Environment;
  catalogue: Catalogue;
}

/** Reads and checks everything, so that a mistake stops the start and not a job. */
export function readSettings(previous?: Catalogue): Settings {
  const variables = readVariables();
  const path = findCatalogue(parseEnvironment(variables));
  return settingsFrom({ variables, file: path ? { path, yaml: readTextFile(path) } : undefined }, previous);
}

export function settingsFrom(sources: Sources, previous?: Catalogue): Settings {
  const { variables, file } = sources;
  const catalogue = file
    ? inFile(file.path, () => new Catalogue(parseCatalogue(file.yaml), variables, previous))
    : new Catalogue(BUILTIN_CATALOGUE);
  return { sources, environment: parseEnvironment(variables), catalogue };
}

export function required(environment: Environment, name: "REDIS_URL" | "ONETAKE_ADMIN_KEY"): string {
  const value = environment[name];
  if (value) return value;
  throw new SetupError(`${name} is required for this role. Set it, or run \`onetake up\`, which provides its own.`);
}

/** Only a process with workers needs the providers' keys. */
export function requireProviderKeys({ keyFaults: faults }: Catalogue): void {
  if (faults.length > 0) throw new SetupError(faults.join("\n"));
}
