import { SetupError, splitFrontMatter } from "@onetake/config";
import { FrontMatter, Problem } from "@onetake/contracts";
import { errorOf } from "./script/mistakes.ts";
import { findRoles } from "./script/roles.ts";

export interface ScriptOutline {
  /** With blank lines in place of its front matter. */
  script: string;
  /** In the order in which they first speak. */
  roles: string[];
  settings: FrontMatter;
}

/** What Studio needs to know of a script before it has a cast. */
export function outlineScript(text: string, isProse: boolean): ScriptOutline {
  try {
    const { settings, body: script } = splitFrontMatter(text, FrontMatter);
    return { script, settings, roles: isProse ? [] : findRoles(script, Object.keys(settings.voices ?? {})) };
  } catch (error) {
    if (!(error instanceof SetupError)) throw error;
    const { message } = error;
    // Only a mistake in the YAML itself has a line. Any other is put at the head of the front matter.
    const line = Number(/\bline (\d+)/i.exec(message)?.[1]) || 1;
    throw new Problem("invalid_request", message, { errors: [errorOf({ reason: "bad_front_matter", line, message })] });
  }
}
