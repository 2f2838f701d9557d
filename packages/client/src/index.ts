// Each reply is a type, and also the zod schema for it.
export {
  BudgetWebhookEvent,
  CreatedKey,
  Customer,
  Evidence,
  FilePage,
  JobEvent,
  JobPage,
  type JobRequestInput,
  JobWebhookEvent,
  KeyInfo,
  ModelList,
  Output,
  ProblemDocument,
  ProcessList,
  Project,
  ProjectPage,
  Quote,
  Receipt,
  Tenant,
  UncertainJobs,
  UploadedFile,
  Usage,
  WebhookEvent,
} from "@onetake/contracts";
export { OnetakeError } from "./error.ts";
export { type JobFilter, Onetake, type Refusal, type WaitOptions } from "./onetake.ts";
export type { StreamOptions } from "./stream.ts";
export type { ClientOptions, RequestOptions } from "./transport.ts";
export { verifyWebhook } from "./webhook.ts";
