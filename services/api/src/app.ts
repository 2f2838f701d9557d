import type { RequestListener } from "node:http";
import { Problem } from "@onetake/contracts";
import { TopicSearch } from "@onetake/publishing";
import express, { Router } from "express";
import { LaneWaits } from "./context/lane-waits.ts";
import type { ApiParts } from "./context/parts.ts";
import { tenantLimits } from "./context/tenant-limit.ts";
import { sendOpenAiProblem } from "./fronts/openai/errors.ts";
import { OPENAI_PATH } from "./fronts/openai/routes.ts";
import { pages } from "./fronts/router.ts";
import { ROUTES } from "./fronts/routes.ts";
import { basePathOf } from "./http/addresses.ts";
import { problemHandler } from "./http/problem-handler.ts";
import { logWhenClosed } from "./http/request-log.ts";
import { mountRoutes } from "./http/route.ts";

export function createApp(parts: ApiParts): RequestListener {
  const context = {
    ...parts,
    laneWaits: new LaneWaits(parts),
    topics: new TopicSearch(parts.catalogue, parts.now),
    limits: tenantLimits(),
  };
  const basePath = basePathOf(context);
  // A proxy may pass the public URL's path on, or strip it.
  const mounts = basePath ? [basePath, "/"] : ["/"];

  const [operations, site] = [Router(), pages(context)];
  mountRoutes(operations, context, ROUTES);
  const app = express().set("etag", false).disable("x-powered-by");
  for (const path of mounts) app.use(path, site);
  app.use(() => {
    throw new Problem("not_found", `There is no such route, or not for this method. ${basePath}/docs lists them.`);
  });

  // Express's router works on Node's own request and response. `http/messages.ts` says why the operations keep those.
  const root = Router();
  for (const path of mounts) root.use(path, operations);
  root
    .use(app)
    .use([OPENAI_PATH, basePath + OPENAI_PATH], problemHandler(context.log, sendOpenAiProblem))
    .use(problemHandler(context.log));
  return (request, response) => {
    logWhenClosed(context.log, request, response);
    root(request as express.Request, response as express.Response, () => response.destroy());
  };
}
