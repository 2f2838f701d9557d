import { LIMITS } from "@onetake/contracts";
import { exchange, retryAfterMs } from "@onetake/net";
import type { z } from "zod";
import type { Failure, Progress } from "../adapter.ts";
import { explain, failure, quoting, type Verdict, verdictOfStatus } from "./verdicts.ts";

type Headers = Record<string, string | undefined>;

export interface Reply {
  status: number;
  headers: Headers;
  body: Buffer;
  /** Undefined if the body is not JSON. */
  json: unknown;
}

/** An error in the vendor's own words. Without a verdict, the HTTP status decides. */
export interface Complaint {
  code?: string | number | null;
  message?: string | null;
  verdict?: Verdict;
  waitMs?: number;
}

/** How one vendor speaks HTTP. */
export interface Dialect {
  /** Opens each message. */
  name: string;
  headers: () => Record<string, string>;
  /** Is shown every reply, since some vendors put errors inside a 200. */
  complaint: (reply: Reply) => Complaint | undefined;
  traceId?: (reply: Reply) => string | undefined;
  onReply?: (reply: Reply) => void;
  /** A task outlives the request that made it, so no 5xx proves that there is none. */
  makesTasks?: boolean;
}

interface Request<T> {
  method: "GET" | "POST";
  /** Follows the base URL. */
  path: string;
  body?: object;
  deadline: number;
  /** Takes what is wanted from a 2xx reply; undefined means that it is not there. */
  read: (reply: Reply) => T | undefined;
}

interface Answer<T> {
  kind: "answered";
  data: T;
  headers: Headers;
  traceId?: string;
}

interface Fault {
  kind: "fault";
  verdict: Verdict;
  evidence: string;
  layer?: "network";
  traceId?: string;
  waitMs?: number;
}

export type Unreachable = Extract<Progress, { kind: "unreachable" }>;

export const json =
  <S extends z.ZodType>(schema: S) =>
  (reply: Reply): z.output<S> | undefined =>
    schema.safeParse(reply.json).data;

/** Rules out only what is plainly not audio. Whether it is whole is checked before it is stored. */
export const audio = ({ body, headers, json }: Reply): Buffer | undefined =>
  body.length > 0 && json === undefined && !headers["content-type"]?.includes("html") ? body : undefined;

export const bearer = (key?: string): Record<string, string> => (key ? { authorization: `Bearer ${key}` } : {});

/** One vendor's HTTP API. Each method makes one request, and none rejects. */
export class VendorApi {
  constructor(
    private readonly baseUrl: string,
    private readonly dialect: Dialect,
  ) {}

  /** A request that may be billed. */
  async generate<T>(request: Omit<Request<T>, "method">): Promise<Answer<T> | Failure> {
    const result = await this.ask({ method: "POST", ...request });
    return result.kind === "answered" ? result : this.failureOf(result);
  }

  /** A free request, made only to learn whether the vendor answers and takes the key. */
  async ping(path: string, deadline: number, body?: object): Promise<Failure | undefined> {
    const result = await this.ask({ method: body ? "POST" : "GET", path, body, deadline, read: (reply) => reply.json });
    if (result.kind === "answered") return undefined;
    // Nothing can have been billed, so there is no doubt to report.
    return this.failureOf(result.verdict === "unknown" ? { ...result, verdict: "unavailable" } : result);
  }

  /** A request about earlier work. However it fails, that says nothing of the work. */
  async look<T>(request: Request<T>): Promise<Answer<T> | Unreachable> {
    const result = await this.ask(request);
    if (result.kind === "answered") return result;
    const message = `${this.dialect.name} could not be asked for the result. ${result.evidence}`;
    return { kind: "unreachable", message, layer: result.layer };
  }

  private failureOf({ verdict, evidence, layer, traceId, waitMs }: Fault): Failure {
    const { name } = this.dialect;
    if (verdict === "throttled") return { kind: verdict, message: explain(name, verdict, evidence), traceId, waitMs };
    return { ...failure(name, verdict, evidence), layer, traceId };
  }

  private async ask<T>({ method, path, body, deadline, read }: Request<T>): Promise<Answer<T> | Fault> {
    const result = await exchange({
      method,
      url: new URL(this.baseUrl + path),
      headers: { ...this.dialect.headers(), ...(body && { "content-type": "application/json" }) },
      body: body && JSON.stringify(body),
      deadline,
      maxBytes: LIMITS.providerReplyBytes,
    });
    if (result.kind === "answered") return this.judge({ json: parseJson(result.body), ...result }, read);
    const fault = { kind: "fault", layer: "network" } as const;
    return result.kind === "never_sent"
      ? { ...fault, verdict: "unavailable", evidence: `The request was not sent: ${result.reason}.` }
      : { ...fault, verdict: "unknown", evidence: `No whole reply came: ${result.reason}.` };
  }

  private judge<T>(reply: Reply, read: Request<T>["read"]): Answer<T> | Fault {
    const { dialect } = this;
    const { status, headers } = reply;
    dialect.onReply?.(reply);
    const traceId = dialect.traceId?.(reply);
    const complaint = dialect.complaint(reply);
    if (!complaint && status < 300) {
      const data = read(reply);
      if (data !== undefined) return { kind: "answered", data, headers, traceId };
      const evidence = `It answered HTTP ${status} with no result that can be read.`;
      return { kind: "fault", verdict: "unknown", evidence, traceId };
    }
    const verdict = complaint?.verdict ?? verdictOfStatus(status, { inOwnWords: complaint !== undefined });
    return {
      kind: "fault",
      verdict: dialect.makesTasks && status >= 500 ? "unknown" : verdict,
      evidence: quoting(`It answered HTTP ${status}`, complaint ?? {}),
      traceId,
      waitMs: retryAfterMs(headers) ?? complaint?.waitMs,
    };
  }
}

const utf8 = new TextDecoder();

function parseJson(body: Buffer): unknown {
  // Decoding megabytes of audio only to learn that they are not JSON would be a tenth of a worker's time.
  if (!/^\s*([{["]|$)/.test(body.toString("utf8", 0, 16))) return undefined;
  try {
    return JSON.parse(utf8.decode(body));
  } catch {
    return undefined;
  }
}
