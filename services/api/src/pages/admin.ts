import { fileURLToPath } from "node:url";
import { createBullBoard } from "@bull-board/api";
import { BullMQAdapter } from "@bull-board/api/bullMQAdapter";
import { ExpressAdapter } from "@bull-board/express";
import { Problem } from "@onetake/contracts";
import { queueNames } from "@onetake/queue";
import express, { type RequestHandler, Router } from "express";
import { z } from "zod";
import type { ApiContext } from "../context.ts";
import { basePathOf, isForeignOrigin } from "../http/addresses.ts";
import { presentedKey } from "../http/authenticate.ts";
import { requireAccess } from "../http/route.ts";
import { endSession, hasSession, isAdminKey, startSession } from "../http/session.ts";
import signInPage from "./sign-in.html?raw";

/** Beside the bundle; run from source, in the checkout's dist. */
const CONSOLE_FILES = fileURLToPath(
  new URL(import.meta.url.endsWith(".ts") ? "../../../../dist/console" : "console", import.meta.url),
);

const SignInForm = z.object({ key: z.string().trim() }).catch({ key: "" });

/** Everything under /admin. */
export function adminPages(context: ApiContext): Router {
  const base = `${basePathOf(context)}/admin`;

  const signIn: RequestHandler = (request, response) => {
    if (isForeignOrigin(context, request)) throw new Problem("forbidden", "Sign in from Onetake's own page.");
    if (!isAdminKey(context, SignInForm.parse(request.body).key))
      return response.redirect(303, `${base}/sign-in#wrong`);
    startSession(context, response);
    response.redirect(303, `${base}/#`);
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
    if (isStranger && request.get("accept")?.includes("text/html")) return response.redirect(`${base}/sign-in`);
    await requireAccess(context, "admin", request, response);
    next();
  };

  return Router()
    .get("/sign-in", (_request, response) => void response.type("html").send(signInPage))
    .post("/sign-in", express.urlencoded({ limit: "4kb" }), signIn)
    .post("/sign-out", signOut)
    .use(requireAdmin)
    .get("/", requireSlash)
    .use("/queues", bullBoard(context, `${base}/queues`))
    .use(express.static(CONSOLE_FILES));
}

/** Read-only: a retry or removal here would go round the ledger. */
function bullBoard({ catalogue, queues }: ApiContext, path: string): RequestHandler {
  const serverAdapter = new ExpressAdapter().setBasePath(path);
  const adapters = (): BullMQAdapter[] =>
    queueNames(catalogue.lanes).map((name) => new BullMQAdapter(queues.get(name), { readOnlyMode: true }));
  const board = createBullBoard({
    queues: adapters(),
    serverAdapter,
    options: { uiConfig: { boardTitle: "Onetake queues" } },
  });
  catalogue.onChange(() => board.replaceQueues(adapters()));
  return serverAdapter.getRouter() as RequestHandler;
}
