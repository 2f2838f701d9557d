import { LIMITS, ScriptOutline, visibleText } from "@onetake/contracts";
import { outlineScript } from "@onetake/kinds";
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
  handle: ({ body }) => outlineScript(body.script),
});
