import { fileURLToPath } from "node:url";
import { Problem } from "@onetake/contracts";
import express, { type RequestHandler, Router } from "express";
import { z } from "zod";
import type { ApiContext } from "../../context/index.ts";
import { basePathOf, isForeignOrigin } from "../../http/addresses.ts";
import { presentedKey } from "../../http/authenticate.ts";
import { requireAccess } from "../../http/route.ts";
import { endSession, hasSession, isAdminKey, startSession } from "../../http/session.ts";
import { bullBoard } from "./bull-board.ts";
import signInPage from "./sign-in.html?raw";

/** Beside the bundle; run from source, in the checkout's dist. */
const CONSOLE_FILES = fileURLToPath(
  new URL(import.meta.url.endsWith(".ts") ? "../../../../../dist/console" : "console", import.meta.url),
);

const SignInForm = z.object({ key: z.string().trim() }).catch({ key: "" });

/** `next` is the page that was asked for, below /admin/. The browser itself keeps what follows a `#`. */
const SignInQuery = z
  .object({
    next: z
      .string()
      .regex(/^queues[\w%/?=&-]*(\.[\w%/?=&-]+)*$/)
      .optional(),
  })
  .catch({});

const withNext = (path: string, next?: string, more = {}): string =>
  `${path}?${new URLSearchParams({ ...more, ...(next && { next }) }).toString()}`.replace(/\?$/, "");

/** Everything under /admin. */
export function adminPages(context: ApiContext): Router {
  const base = `${basePathOf(context)}/admin`;

  const signIn: RequestHandler = (request, response) => {
    if (isForeignOrigin(context, request)) throw new Problem("forbidden", "Sign in from Onetake's own page.");
    const { next } = SignInQuery.parse(request.query);
    if (!isAdminKey(context, SignInForm.parse(request.body).key))
      return response.redirect(303, withNext(`${base}/sign-in`, next, { wrong: "1" }));
    startSession(context, response);
    response.redirect(303, `${base}/${next ?? ""}`);
  };

  const signOut: RequestHandler = async (request, response) => {
    if (isForeignOrigin(context, request)) throw new Problem("forbidden", "Sign out from Onetake's own page.");
    await endSession(context, request, response);
    response.redirect(303, `${base}/sign-in#`);
  };

  // The console's addresses are relative. The redirect of `express.static` would lose a path that a proxy strips.
  const requireSlash: RequestHandler = (request, response, next) =>
    request.originalUrl.startsWith(`${request.baseUrl}/`) ? next() : response.redirect(`${base}/`);

  const requireAdmin: RequestHandler = async (request, response, next) => {
    const isStranger = !presentedKey(request) && !(await hasSession(context, request));
    if (isStranger && request.get("accept")?.includes("text/html"))
      return response.redirect(withNext(`${base}/sign-in`, SignInQuery.parse({ next: request.url.slice(1) }).next));
    await requireAccess(context, "admin", request, response);
    next();
  };

  return Router()
    .get("/sign-in", ({ query }, response) => {
      response.type("html").send(query.wrong ? signInPage.replace(" hidden>", ">") : signInPage);
    })
    .post("/sign-in", express.urlencoded({ limit: "4kb" }), signIn)
    .post("/sign-out", signOut)
    .use(requireAdmin)
    .get("/", requireSlash)
    .use("/queues", bullBoard(context, base))
    .use(express.static(CONSOLE_FILES));
}
