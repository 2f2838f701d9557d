import type { Route } from "../http/route.ts";
import { openAiRoutes } from "./openai/routes.ts";
import { accountRoutes } from "./rest/account.ts";
import { adminJobRoutes } from "./rest/admin-jobs.ts";
import { batchRoute } from "./rest/batch.ts";
import { catalogueRoutes } from "./rest/catalogue.ts";
import { controlRoutes } from "./rest/controls.ts";
import { diagnosisRoute } from "./rest/diagnosis.ts";
import { episodeRoutes } from "./rest/episodes.ts";
import { evidenceRoutes } from "./rest/evidence.ts";
import { fileRoutes } from "./rest/files.ts";
import { jobRoutes } from "./rest/jobs.ts";
import { keyRoutes } from "./rest/keys.ts";
import { projectsRoute } from "./rest/projects.ts";
import { publishingRoutes } from "./rest/publishing.ts";
import { streamRoute } from "./rest/stream.ts";
import { submitRoutes } from "./rest/submit.ts";
import { tenantRoutes } from "./rest/tenants.ts";
import { toolRoutes } from "./tools/routes.ts";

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
