import { type FrontMatter, Problem } from "@onetake/contracts";
import { SetupError } from "@onetake/input";
import { splitFrontMatter } from "../front-matter.ts";
import { proseOf } from "../read.ts";
import { ScriptSettings } from "../settings.ts";
import { errorOf } from "./mistakes.ts";
import { findRoles } from "./roles.ts";

export interface ScriptOutline {
  /** With blank lines in place of its front matter. Prose has only its words. */
  script: string;
  /** In the order in which they first speak. */
  roles: string[];
  settings: FrontMatter;
}

/** What Studio needs to know of a script before it has a cast. */
export function outlineScript(text: string, isProse: boolean): ScriptOutline {
  try {
    const { settings, body } = splitFrontMatter(text, ScriptSettings, isProse ? "book" : "script");
    if (isProse) return { script: proseOf(body), settings, roles: [] };
    return { script: body, settings, roles: findRoles(body, Object.keys(settings.voices ?? {})) };
  } catch (error) {
    if (!(error instanceof SetupError)) throw error;
    const { message } = error;
    // Only a mistake in the YAML itself has a line. Any other is put at the head of the front matter.
    const line = Number(/\bline (\d+)/i.exec(message)?.[1]) || 1;
    throw new Problem("invalid_request", message, { errors: [errorOf({ reason: "bad_front_matter", line, message })] });
  }
}
