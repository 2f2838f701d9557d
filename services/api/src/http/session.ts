import { createHmac, hash, timingSafeEqual } from "node:crypto";
import { SESSION_MS } from "@onetake/access";
import { parse } from "cookie";
import type { CookieOptions, Response } from "express";
import type { ApiContext } from "../context/index.ts";
import type { Request } from "./messages.ts";

const COOKIE = "onetake_admin";

const digest = (text: string): Buffer => Buffer.from(hash("sha256", text, "base64"));
export const isSameSecret = (a: string, b: string): boolean => timingSafeEqual(digest(a), digest(b));

export const isAdminKey = ({ adminKey }: ApiContext, key: string): boolean => isSameSecret(key, adminKey);

/** The cookie is an expiry time signed with the admin key: every API process can check it, and a new key ends it. */
const tokenFor = ({ adminKey }: ApiContext, expiresAt: number): string =>
  `${expiresAt}.${createHmac("sha256", adminKey).update(`session.${expiresAt}`).digest("base64url")}`;

const cookieOptions = ({ publicUrl }: ApiContext): CookieOptions => ({
  httpOnly: true,
  // A link from another site, as in an alert, then finds the admin signed in. No GET changes anything.
  sameSite: "lax",
  secure: publicUrl?.startsWith("https:"),
  path: publicUrl ? new URL(publicUrl).pathname : "/",
});

export function startSession(context: ApiContext, response: Response): void {
  response.cookie(COOKIE, tokenFor(context, context.now() + SESSION_MS), {
    ...cookieOptions(context),
    maxAge: SESSION_MS,
  });
}

/** The request's cookie, if it is one of ours and has not expired. */
function signedToken(context: ApiContext, request: Request): string | undefined {
  const token = parse(request.headers.cookie ?? "")[COOKIE] ?? "";
  const expiresAt = Number.parseInt(token);
  if (expiresAt > context.now() && isSameSecret(token, tokenFor(context, expiresAt))) return token;
}

export async function endSession(context: ApiContext, request: Request, response: Response): Promise<void> {
  const token = signedToken(context, request);
  if (token) await context.access.sessions.end(token, Number.parseInt(token));
  response.clearCookie(COOKIE, cookieOptions(context));
}

export async function hasSession(context: ApiContext, request: Request): Promise<boolean> {
  const token = signedToken(context, request);
  return token !== undefined && !(await context.access.sessions.hasEnded(token, Number.parseInt(token)));
}
