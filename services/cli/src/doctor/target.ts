import { type Environment, findCatalogue, parseEnvironment, readVariables } from "@onetake/config";
import { findService, type FoundService } from "../remote/connect.ts";

/** The service under examination. Whatever is absent is for a check to report. */
export interface Target extends FoundService {
  environment: Environment;
  /** Whether this folder's catalogue and variables are the ones that the service runs on. */
  isDescribedHere: boolean;
}

export const NOT_DESCRIBED =
  "This folder does not describe the service at ONETAKE_URL. Run doctor where its workers run.";

export function findTarget(): Target {
  const environment = parseEnvironment(readVariables());
  const service = findService(environment);
  const { url, localUrl } = service;
  // `api` and `worker` leave no address behind, so their folder is known by what they need.
  const runsRoles = !localUrl && environment.REDIS_URL !== undefined && findCatalogue(environment) !== undefined;
  return { ...service, environment, isDescribedHere: url === localUrl || runsRoles };
}
