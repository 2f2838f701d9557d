import type { Catalogue } from "@onetake/catalogue";
import { Problem } from "@onetake/contracts";
import { TopicSearch } from "@onetake/publishing";
import express, { type Express, Router } from "express";
import helmet from "helmet";
import type { ApiParts } from "./context.ts";
import { basePathOf, baseUrlOf } from "./http/addresses.ts";
import { serveFile } from "./http/files.ts";
import { serveMcp } from "./http/mcp.ts";
import { problemHandler } from "./http/problem-handler.ts";
import { requestLog } from "./http/request-log.ts";
import { mountRoutes, requireAccess } from "./http/route.ts";
import { hasSession } from "./http/session.ts";
import { LaneWaits } from "./lane-waits.ts";
import { collectMetrics } from "./metrics.ts";
import { sendOpenAiProblem } from "./openai/errors.ts";
import { OPENAI_PATH } from "./openai/routes.ts";
import { describeApi } from "./openapi.ts";
import { adminPages } from "./pages/admin.ts";
import { docsPages } from "./pages/docs.ts";
import { publicPages } from "./publishing/public-pages.ts";
import { ROUTES } from "./routes/index.ts";
import { tenantLimits } from "./tenant-limit.ts";

/** Pages load nothing from elsewhere. TLS, and so HSTS, is the proxy's business. */
const securityHeaders = helmet({
  contentSecurityPolicy: {
    directives: {
      upgradeInsecureRequests: null,
      fontSrc: ["'self'", "data:"],
      styleSrc: ["'self'", "'unsafe-inline'"],
    },
  },
  strictTransportSecurity: false,
  // Under `no-referrer` a browser sends `Origin: null` with our own sign-in form.
  referrerPolicy: { policy: "same-origin" },
});

export function createApp(parts: ApiParts): Express {
  const context = {
    ...parts,
    laneWaits: new LaneWaits(parts),
    topics: new TopicSearch(parts.catalogue, parts.now),
    limits: tenantLimits(),
  };
  const basePath = basePathOf(context);
  const descriptions: { own?: object; plain?: object } = {};
  const describe = (catalogue?: Catalogue): object => describeApi(ROUTES, context.version, catalogue);
  context.catalogue.onChange(() => (descriptions.own = undefined));

  const router = Router();
  mountRoutes(router, context, ROUTES);
  router
    .use(securityHeaders)
    .all("/mcp", serveMcp(context))
    .get("/files/:name", serveFile(context.storage))
    .use(publicPages(context))
    .get("/healthz", (_request, response) => void response.json({ status: "ok" }))
    .get("/readyz", async (_request, response) => {
      if (context.stopping?.aborted) throw new Problem("unavailable", "This process is stopping.");
      if (await context.redisHealth.isFull())
        throw new Problem("unavailable", "Redis is full, so it takes no new job. Raise its maxmemory, or delete jobs.");
      response.json({ status: "ready" });
    })
    .get("/metrics", async (request, response) => {
      await requireAccess(context, "admin", request, response);
      const registry = await collectMetrics(context);
      response.set("Content-Type", registry.contentType).end(await registry.metrics());
    })
    .get("/openapi.json", async (request, response) => {
      // The examples name the catalogue's voices only to those who may know them.
      const mayKnow = context.hasOpenLists === true || (await hasSession(context, request));
      const description = mayKnow
        ? (descriptions.own ??= describe(context.catalogue))
        : (descriptions.plain ??= describe());
      response.json({ ...description, servers: [{ url: baseUrlOf(context, request) }] });
    })
    .get("/", (_request, response) => response.redirect(`${basePath}/docs`))
    .use("/docs", docsPages(basePath))
    .use("/admin", adminPages(context));

  const app = express().set("etag", false).disable("x-powered-by").use(requestLog(context.log));
  // A proxy may pass the public URL's path on, or strip it.
  if (basePath) app.use(basePath, router);
  return app
    .use(router)
    .use(() => {
      throw new Problem("not_found", `There is no such route, or not for this method. ${basePath}/docs lists them.`);
    })
    .use([OPENAI_PATH, basePath + OPENAI_PATH], problemHandler(context.log, sendOpenAiProblem))
    .use(problemHandler(context.log));
}
