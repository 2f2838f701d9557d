import { Problem } from "@onetake/contracts";
import type { ApiContext } from "../context/index.ts";
import type { Principal } from "../operations/jobs/actions.ts";
import { isForeignOrigin } from "./addresses.ts";
import { headerOf, type Request } from "./messages.ts";
import { hasSession, isAdminKey } from "./session.ts";

export const presentedKey = (request: Request): string | undefined =>
  /^Bearer +(\S+)$/i.exec(request.headers.authorization ?? "")?.[1] ?? headerOf(request, "x-api-key");

export async function authenticate(context: ApiContext, request: Request): Promise<Principal> {
  const presented = presentedKey(request);
  if (!presented) {
    if (!(await hasSession(context, request))) {
      throw new Problem("unauthorized", "Send a key as `Authorization: Bearer <key>` or `X-API-Key: <key>`.");
    }
    // SameSite does not tell ports or subdomains apart.
    if (isForeignOrigin(context, request))
      throw new Problem("forbidden", "The admin cookie works only from Onetake's own pages.");
    return "admin";
  }
  if (isAdminKey(context, presented)) return "admin";
  const key = await context.access.findCaller(presented);
  if (!key) throw new Problem("unauthorized", "This key is not known here. Check it, or ask the admin for one.");
  if (key.revokedAt) throw new Problem("unauthorized", "This key was revoked. Ask the admin for a new one.");
  return key;
}
