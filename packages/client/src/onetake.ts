import { createHash } from "node:crypto";
import { buffer } from "node:stream/consumers";
import {
  CreatedKey,
  Customer,
  type CustomerChanges,
  Draft,
  type DraftEdit,
  DraftList,
  type DraftStatus,
  Evidence,
  FilePage,
  isUnsettled,
  JobCount,
  type JobEvent,
  JobHistory,
  type JobKind,
  JobPage,
  type JobRequestInput,
  type JobStage,
  type JobStatus,
  type KeyChanges,
  KeyInfo,
  KeyList,
  ModelList,
  type NewDraft,
  type NewKey,
  type Output,
  ProblemDocument,
  ProcessList,
  ProjectPage,
  Quote,
  Receipt,
  type RecoverRequest,
  RefusalList,
  type RefusedRequest,
  Tenant,
  type TenantChanges,
  TenantList,
  Topics,
  UncertainJobs,
  UploadedFile,
  Usage,
  type UsageQuery,
  WebhookSecret,
} from "@onetake/contracts";
import { z } from "zod";
import { inBatches } from "./batches.ts";
import { OnetakeError } from "./error.ts";
import { readOutput, saveOutput } from "./files.ts";
import { lenient } from "./lenient.ts";
import { adminJobPath, customerPath, jobPath, queryOf, tenantPath } from "./paths.ts";
import { readStream, type StreamOptions } from "./stream.ts";
import { type ClientOptions, type RequestOptions, Transport } from "./transport.ts";

export interface WaitOptions {
  /** Ends the wait, never the job. */
  signal?: AbortSignal;
  /** Called with each new revision of the receipt or change in its warnings or place in the queue, at most once a second. */
  onProgress?: (receipt: Receipt) => void;
}

export interface JobFilter {
  requestId?: string;
  status?: JobStatus;
  kind?: JobKind;
  customer?: string;
  project?: string;
  /** Only jobs whose event was given up, or is failing. */
  webhook?: "failed";
  /** A date, or a time with its zone. */
  before?: string;
  metadata?: Record<string, string>;
  cursor?: string;
  limit?: number;
}

/** One job of a batch that the service turned down. */
export interface Refusal {
  problem: ProblemDocument;
}

/** Under the 30 seconds after which proxies commonly drop a silent connection. */
const LONG_POLL_SECONDS = 25;

const unconfirmed = (request: JobRequestInput): JobRequestInput => ({ ...request, confirmExecution: undefined });
const confirmed = (request: JobRequestInput): JobRequestInput => ({ ...request, confirmExecution: request.requestId });
/** A place in the queue, and a warning that a provider waits, change without a new revision. */
const progressOf = ({ revision, queuePosition, warnings }: Receipt): string =>
  `${revision} ${queuePosition} ${warnings.length}`;

export class Onetake {
  readonly #transport: Transport;

  constructor(options: ClientOptions) {
    this.#transport = new Transport(options);
  }

  /** Calls any route, and parses its reply with `schema`, exactly as that is written. */
  request<S extends z.ZodType>(
    method: string,
    path: string,
    schema: S,
    body?: unknown,
    options: RequestOptions = {},
  ): Promise<z.output<S>> {
    return this.#transport.request(method, path, schema, body, options);
  }

  /** As `request`, for the client's own methods, which must also read a newer service. */
  readonly #call: Onetake["request"] = (method, path, schema, ...rest) =>
    this.request(method, path, lenient(schema), ...rest);

  /** Checks and prices a request. Nothing is stored or bought. */
  quote(request: JobRequestInput): Promise<Quote> {
    const { kind, ...body } = unconfirmed(request);
    return this.#call("POST", `/v1/jobs/${kind}`, Quote, body, { idempotent: true });
  }

  /** Starts the job, or gives the one that this requestId has started already. */
  submit(
    request: JobRequestInput,
    options: Pick<RequestOptions, "waitSeconds" | "signal" | "traceparent"> = {},
  ): Promise<Receipt> {
    const { kind, ...body } = confirmed(request);
    return this.#call("POST", `/v1/jobs/${kind}`, Receipt, body, { ...options, idempotent: true });
  }

  /** Resolves once the job has ended, well or not, or is uncertain with nobody listening or looking any more. */
  async wait(id: string, { signal, onProgress }: WaitOptions = {}): Promise<Receipt> {
    // The service holds its answer through changes in progress, so showing them takes shorter waits.
    const waitSeconds = onProgress ? 1 : LONG_POLL_SECONDS;
    let seen: Receipt | undefined;
    for (;;) {
      const receipt = await this.#call("GET", jobPath(id), Receipt, undefined, {
        waitSeconds,
        untilSettled: true,
        signal,
      });
      if (!seen || progressOf(receipt) !== progressOf(seen)) onProgress?.(receipt);
      if (!isUnsettled(receipt)) return receipt;
      seen = receipt;
    }
  }

  /** Submits and waits. */
  async run(
    request: JobRequestInput,
    options: WaitOptions & Pick<RequestOptions, "traceparent"> = {},
  ): Promise<Receipt> {
    const { signal, onProgress, traceparent } = options;
    const receipt = await this.submit(request, {
      signal,
      traceparent,
      waitSeconds: onProgress ? 0 : LONG_POLL_SECONDS,
    });
    return isUnsettled(receipt) ? this.wait(receipt.id, options) : receipt;
  }

  /** Quotes any number of requests. The results are in their order. */
  quoteAll(requests: readonly JobRequestInput[]): Promise<(Quote | Refusal)[]> {
    return this.#sendAll(requests.map(unconfirmed), Quote);
  }

  /** Submits any number of requests. The results are in their order. */
  submitAll(requests: readonly JobRequestInput[]): Promise<(Receipt | Refusal)[]> {
    return this.#sendAll(requests.map(confirmed), Receipt);
  }

  async #sendAll<Result>(requests: JobRequestInput[], result: z.ZodType<Result>): Promise<(Result | Refusal)[]> {
    const all: (Result | Refusal)[] = [];
    for (const jobs of inBatches(requests)) {
      const reply = z.object({
        results: z.array(result.or(z.object({ problem: ProblemDocument }))).length(jobs.length),
      });
      try {
        all.push(...(await this.#call("POST", "/v1/jobs/batch", reply, { jobs }, { idempotent: true })).results);
      } catch (error) {
        const problem = error instanceof OnetakeError ? error.problem : undefined;
        if (problem?.code !== "too_large" || jobs.length > 1) throw error;
        all.push({ problem });
      }
    }
    return all;
  }

  /** An output's bytes, checked against its sha256. */
  download(output: Output): Promise<Uint8Array> {
    return this.#transport.repeat(() => buffer(readOutput(output)));
  }

  /** Streams an output to a file, which appears only once it is whole and matches its sha256. */
  save(output: Output, path: string): Promise<void> {
    return this.#transport.repeat(() => saveOutput(output, path));
  }

  /** A job's audio while it is being made. It throws if the job cannot finish, so audio that ends is whole. */
  stream(receipt: Receipt, options: StreamOptions = {}): AsyncGenerator<Uint8Array> {
    return readStream(receipt, options);
  }

  /** Uploads a picture or audio, to be named in jobs. Bytes that the tenant has already are not sent again. */
  async upload(bytes: Uint8Array): Promise<UploadedFile> {
    const [known] = (await this.files({ sha256: createHash("sha256").update(bytes).digest("hex") })).files;
    return known ?? this.#call("POST", "/v1/files", UploadedFile, bytes, { idempotent: true });
  }

  /** A page of the tenant's uploaded files, in no order. */
  files(filter: { sha256?: string; cursor?: string; limit?: number } = {}): Promise<FilePage> {
    return this.#call("GET", `/v1/files?${queryOf(filter)}`, FilePage);
  }

  deleteFile(id: string): Promise<UploadedFile> {
    return this.#call("DELETE", `/v1/files/${encodeURIComponent(id)}`, UploadedFile);
  }

  get(id: string): Promise<Receipt> {
    return this.#call("GET", jobPath(id), Receipt);
  }

  /** A page of jobs, newest first. */
  list(filter: JobFilter = {}): Promise<JobPage> {
    return this.#call("GET", `/v1/jobs?${queryOf({ ...filter })}`, JobPage);
  }

  /** A page of the tenant's projects. Only the admin may name a `tenant`. */
  projects(query: { tenant?: string; cursor?: string; limit?: number } = {}): Promise<ProjectPage> {
    return this.#call("GET", `/v1/projects?${queryOf(query)}`, ProjectPage);
  }

  async events(id: string): Promise<JobEvent[]> {
    return (await this.#call("GET", `${jobPath(id)}/events`, JobHistory)).events;
  }

  cancel(id: string): Promise<Receipt> {
    return this.#call("POST", `${jobPath(id)}/cancel`, Receipt);
  }

  /** Runs a failed job again, without buying its finished calls. */
  retry(id: string, seen: { revision?: number } = {}): Promise<Receipt> {
    return this.#call("POST", `${jobPath(id)}/retry`, Receipt, { revision: seen.revision });
  }

  /** Checks on an uncertain job, which never generates; or resends or abandons it. */
  recover(id: string, request: Partial<RecoverRequest> = {}): Promise<Receipt> {
    const idempotent = (request.action ?? "check") === "check";
    return this.#call("POST", `${jobPath(id)}/recover`, Receipt, request, { idempotent });
  }

  /** Counts the uncertain jobs by cause, with the money at stake. */
  uncertain(): Promise<UncertainJobs> {
    return this.#call("GET", "/v1/uncertain", UncertainJobs);
  }

  /** Erases a finished job's input and files. Its requestId stays used. */
  delete(id: string): Promise<Receipt> {
    return this.#call("DELETE", jobPath(id), Receipt);
  }

  models(): Promise<ModelList> {
    return this.#call("GET", "/v1/models", ModelList);
  }

  /** Jobs and cost, grouped as `by` says, and what is left of each budget. */
  usage(query: UsageQuery = {}): Promise<Usage> {
    return this.#call("GET", `/v1/usage?${queryOf(query)}`, Usage);
  }

  /** Erases a customer's jobs, and takes their name out of usage. Only the admin names a `tenant`. */
  eraseCustomer(id: string, { tenant }: { tenant?: string } = {}): Promise<JobCount> {
    return this.#call("DELETE", customerPath(id, tenant), JobCount);
  }

  /** Sends again every job's event that was given up or is failing. */
  redeliverFailed(): Promise<JobCount> {
    return this.#call("POST", "/v1/webhooks/redeliver", JobCount, undefined, { idempotent: true });
  }

  /** The secret that `verifyWebhook` takes. */
  async webhookSecret(): Promise<string> {
    return (await this.#call("GET", "/v1/webhooks/secret", WebhookSecret)).secret;
  }

  /** As `list`, over all tenants. Needs the admin key, as do the methods below. */
  listAll(filter: JobFilter & { tenant?: string; search?: string } = {}): Promise<JobPage> {
    return this.#call("GET", `/v1/admin/jobs?${queryOf({ ...filter })}`, JobPage);
  }

  /** Lets a held job go on, or fails it. `stage` is the one at which you saw it. */
  decide(id: string, decision: "approve" | "reject", seen: { stage?: JobStage } = {}): Promise<Receipt> {
    return this.#call("POST", `${adminJobPath(id)}/${decision}`, Receipt, { stage: seen.stage });
  }

  async tenants(): Promise<Tenant[]> {
    return (await this.#call("GET", "/v1/admin/tenants", TenantList)).tenants;
  }

  /** A field that is left out stays as it is, here and in `setCustomer` and `changeKey`. */
  setTenant(name: string, changes: TenantChanges): Promise<Tenant> {
    return this.#call("PUT", tenantPath(name), Tenant, changes);
  }

  customer(tenant: string, id: string): Promise<Customer> {
    return this.#call("GET", customerPath(id, tenant), Customer);
  }

  setCustomer(tenant: string, id: string, changes: CustomerChanges): Promise<Customer> {
    return this.#call("PUT", customerPath(id, tenant), Customer, changes);
  }

  async refusals(tenant: string): Promise<RefusedRequest[]> {
    return (await this.#call("GET", `${tenantPath(tenant)}/refusals`, RefusalList)).refusals;
  }

  /** What is known of a job's calls that may be paid for and have no result. */
  evidence(id: string): Promise<Evidence> {
    return this.#call("GET", `${adminJobPath(id)}/evidence`, Evidence);
  }

  /** Takes one of the candidates in a job's evidence as that call's result. */
  adopt(id: string, adoption: { call?: number; candidate: string }): Promise<Receipt> {
    return this.#call("POST", `${adminJobPath(id)}/adopt`, Receipt, adoption);
  }

  /** Stops charging the tenant for a job's lost and doubtful attempts. */
  writeOff(id: string): Promise<Receipt> {
    return this.#call("POST", `${adminJobPath(id)}/write-off`, Receipt);
  }

  searchTopics(query: string, { limit }: { limit?: number } = {}): Promise<Topics> {
    return this.#call("GET", `/v1/topics?${queryOf({ query, limit })}`, Topics);
  }

  createDraft(draft: z.input<typeof NewDraft>): Promise<Draft> {
    return this.#call("POST", "/v1/drafts", Draft, draft, { idempotent: true });
  }

  /** With `ofAllTenants`, it needs the admin key. */
  async drafts({
    ofAllTenants,
    ...filter
  }: { status?: DraftStatus; limit?: number; offset?: number; ofAllTenants?: boolean } = {}): Promise<Draft[]> {
    return (await this.#call("GET", `/v1${ofAllTenants ? "/admin" : ""}/drafts?${queryOf(filter)}`, DraftList)).drafts;
  }

  /** Gives the publishing job, to `wait` for. Its output has the `post`. */
  publishDraft(id: string, options: { webhookUrl?: string } = {}): Promise<Receipt> {
    return this.#call("POST", `/v1/drafts/${encodeURIComponent(id)}/publish`, Receipt, options, { idempotent: true });
  }

  /** Gives the job that awaits the admin's approval. */
  editDraft(id: string, edit: DraftEdit): Promise<Receipt> {
    return this.#call("PATCH", `/v1/drafts/${encodeURIComponent(id)}`, Receipt, edit);
  }

  decideDraft(
    id: string,
    decision: "approve" | "reject" | "withdraw" | "erase",
    seen: { revision?: number } = {},
  ): Promise<Draft> {
    return this.#call("POST", `/v1/admin/drafts/${encodeURIComponent(id)}/${decision}`, Draft, {
      revision: seen.revision,
    });
  }

  /** Makes every process read the catalogue again. */
  reloadCatalogue(): Promise<ProcessList> {
    return this.#call("POST", "/v1/admin/catalogue/reload", ProcessList);
  }

  createKey(key: NewKey): Promise<CreatedKey> {
    return this.#call("POST", "/v1/admin/keys", CreatedKey, key);
  }

  changeKey(id: string, changes: KeyChanges): Promise<KeyInfo> {
    return this.#call("PATCH", `/v1/admin/keys/${encodeURIComponent(id)}`, KeyInfo, changes);
  }

  async listKeys(): Promise<KeyInfo[]> {
    return (await this.#call("GET", "/v1/admin/keys", KeyList)).keys;
  }

  /** The key's unsent jobs then await approval, unless `keepJobs` is set. */
  revokeKey(id: string, { keepJobs = false } = {}): Promise<KeyInfo> {
    return this.#call("DELETE", `/v1/admin/keys/${encodeURIComponent(id)}?keepJobs=${keepJobs}`, KeyInfo);
  }
}
