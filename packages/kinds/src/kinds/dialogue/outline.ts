import { SetupError, splitFrontMatter } from "@onetake/config";
import { FrontMatter, Problem, type ScriptOutline } from "@onetake/contracts";
import { findRoles } from "./script/roles.ts";

/** What Studio needs to know of a script before it has a cast. */
export function outlineScript(text: string): ScriptOutline {
  try {
    const { settings, body: script } = splitFrontMatter(text, FrontMatter);
    return { script, settings, roles: findRoles(script, Object.keys(settings.voices ?? {})) };
  } catch (error) {
    throw error instanceof SetupError ? new Problem("invalid_request", error.message) : error;
  }
}
