import { SetupError, splitFrontMatter } from "@onetake/config";
import { FrontMatter, LIMITS, Problem, ScriptOutline, visibleText } from "@onetake/contracts";
import { findRoles } from "@onetake/kinds";
import { z } from "zod";
import { admin, route } from "../http/route.ts";

export const outlineRoute = route({
  ...admin,
  id: "outline_script",
  method: "post",
  path: "/v1/admin/scripts/outline",
  summary: "Find a script's roles, and read its front matter",
  body: z.strictObject({ script: visibleText(LIMITS.scriptChars) }),
  responses: { 200: ["What the script holds", ScriptOutline] },
  handle({ body }): ScriptOutline {
    try {
      const { settings, body: script } = splitFrontMatter(body.script, FrontMatter);
      return { script, settings, roles: findRoles(script, Object.keys(settings.voices ?? {})) };
    } catch (error) {
      throw error instanceof SetupError ? new Problem("invalid_request", error.message) : error;
    }
  },
});
