import type { Catalogue } from "@onetake/catalogue";
import { Problem } from "@onetake/contracts";
import { Router } from "express";
import helmet from "helmet";
import type { ApiContext } from "../context/index.ts";
import { basePathOf, baseUrlOf } from "../http/addresses.ts";
import { serveFile } from "../http/files.ts";
import { requireAccess } from "../http/route.ts";
import { hasSession } from "../http/session.ts";
import { collectMetrics } from "../operations/reports/metrics.ts";
import { describeApi } from "./openapi.ts";
import { adminPages } from "./pages/admin.ts";
import { docsPages } from "./pages/docs.ts";
import { publicPages } from "./pages/public.ts";
import { ROUTES } from "./routes.ts";
import { serveMcp } from "./tools/mcp-route.ts";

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

/** All that is served beside the operations of `routes/`. */
export function pages(context: ApiContext): Router {
  const basePath = basePathOf(context);
  const descriptions: { own?: object; plain?: object } = {};
  const describe = (catalogue?: Catalogue): object => describeApi(ROUTES, context.version, catalogue);
  context.catalogue.onChange(() => (descriptions.own = undefined));

  return Router()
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
}
