import type { Route } from "../http/route.ts";
import { openAiRoutes } from "../openai/routes.ts";
import { publishingRoutes } from "../publishing/routes.ts";
import { accountRoutes } from "./account.ts";
import { adminJobRoutes } from "./admin-jobs.ts";
import { batchRoute } from "./batch.ts";
import { catalogueRoutes } from "./catalogue.ts";
import { controlRoutes } from "./controls.ts";
import { diagnosisRoute } from "./diagnosis.ts";
import { episodeRoutes } from "./episodes.ts";
import { evidenceRoutes } from "./evidence.ts";
import { fileRoutes } from "./files.ts";
import { jobRoutes } from "./jobs.ts";
import { keyRoutes } from "./keys.ts";
import { projectsRoute } from "./projects.ts";
import { streamRoute } from "./stream.ts";
import { submitRoutes } from "./submit.ts";
import { tenantRoutes } from "./tenants.ts";
import { toolRoutes } from "./tools.ts";

export const ROUTES: Route[] = [
  ...submitRoutes,
  batchRoute,
  ...jobRoutes,
  projectsRoute,
  streamRoute,
  ...fileRoutes,
  ...accountRoutes,
  ...openAiRoutes,
  ...toolRoutes,
  diagnosisRoute,
  ...keyRoutes,
  ...adminJobRoutes,
  ...episodeRoutes,
  ...publishingRoutes,
  ...evidenceRoutes,
  ...controlRoutes,
  ...tenantRoutes,
  ...catalogueRoutes,
];
