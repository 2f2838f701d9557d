import { type Failure, type FailureKind, LIMITS, type Order, ORDER_FACTS, parseJson } from "@onetake/contracts";
import { decompress, exchange, type HttpReply, type HttpRequest, isCompressed, retryAfterMs } from "@onetake/net";
import type { z } from "zod";
import type { Attempt, Outcome, Generation, RawReply, Replied, Unreachable } from "../adapter.ts";
import { closeCutJson } from "./cut-json.ts";
import { isEventStream, parseEvents } from "./events.ts";
import { failure, kindOfStatus, quoting } from "./failure-kinds.ts";

export interface Reply extends HttpReply {
  /** Undefined if the body is not JSON. */
  json: unknown;
}

/** An error in the vendor's own words. Without a kind, the HTTP status decides. */
export interface VendorError {
  code?: string | number | null;
  message?: string | null;
  kind?: FailureKind;
  waitMs?: number;
}

/** How one vendor speaks HTTP. */
export interface VendorProtocol {
  /** Opens each message. */
  name: string;
  headers: () => Record<string, string>;
  /** Is shown every reply, since some vendors put errors inside a 200. */
  vendorError: (reply: Reply) => VendorError | undefined;
  traceId?: (reply: Reply) => string | undefined;
  /** Makes of a whole stream of events the JSON that the vendor would have sent at once. */
  joinEvents?: (events: unknown[]) => unknown;
  /** Is shown each reply once, as it arrives. */
  onReply?: (reply: HttpReply) => void;
}

export class EncodedBody {
  constructor(
    readonly content: string | Buffer,
    readonly type: string,
  ) {}
}

interface Request extends Pick<HttpRequest, "method" | "deadline" | "headers" | "late" | "keepsStart" | "onChunk"> {
  /** Follows the base URL. */
  path: string;
  /** Sent as JSON, unless it is a form or is encoded already. */
  body?: object;
  connection?: Attempt["connection"];
}

/** Takes what is wanted from a 2xx reply; undefined means that it is not there. */
type Reader<T> = (reply: Reply) => T | undefined;

interface Answer<T> extends Pick<Reply, "headers"> {
  kind: "answered";
  data: T;
  traceId?: string;
}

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
    private readonly protocol: VendorProtocol,
  ) {}

  /** Makes a request that may be billed, in two steps, so that its reply can be stored between them. */
  purchase<Ordered extends Order, T>(
    read: Reader<T>,
    steps: {
      request: (
        order: Ordered,
        attempt: Attempt,
      ) => Pick<Request, "path" | "body" | "headers"> & Partial<Pick<Request, "method">>;
      outcome: (answer: Answer<T>, wanted: number, order?: Ordered) => Outcome;
    },
  ): Required<Pick<Generation<Ordered>, "send" | "read">> {
    return {
      send: async (order, attempt) => {
        const { deadline, late, clientRequestId, onChunk, connection } = attempt;
        const own = steps.request(order, attempt);
        const headers = { ...own.headers, "x-client-request-id": clientRequestId };
        const keepsStart = ORDER_FACTS[order.medium].hasSeveralFiles;
        const request = { ...own, deadline, late, headers, keepsStart, onChunk, connection };
        const sent = await this.send({ method: "POST", ...request });
        return sent.kind === "replied" ? sent : this.withAdvice(sent);
      },
      read: (reply, wanted = LIMITS.imagesPerJob, order) => {
        // A server that sends far more pictures than were asked for may pass the cap, with the first of them whole.
        const start = isOversized(reply) ? parseStart(reply.body) : undefined;
        const data = start === undefined ? undefined : read({ ...reply, json: start });
        const { headers } = reply;
        const traceId = this.protocol.traceId?.({ ...reply, json: undefined });
        const early =
          data === undefined ? undefined : steps.outcome({ kind: "answered", data, headers, traceId }, wanted, order);
        if (early?.kind === "delivered") return early;
        const result = this.classify(reply, read);
        return result.kind === "answered" ? steps.outcome(result, wanted, order) : this.withAdvice(result);
      },
    };
  }

  /** A free request, made only to learn whether the vendor answers and takes the key. */
  async ping(
    path: string,
    deadline: number,
    { body, takesAnyBody }: { body?: object; takesAnyBody?: boolean } = {},
  ): Promise<Failure | undefined> {
    const read = (reply: Reply): unknown => (takesAnyBody ? true : reply.json);
    const result = await this.askFree(path, deadline, read, body);
    return result.kind === "answered" ? undefined : result;
  }

  /** A request that cannot be billed, so that no failure of it leaves a doubt. */
  async askFree<T>(path: string, deadline: number, read: Reader<T>, body?: object): Promise<Answer<T> | Failure> {
    const result = await this.ask({ method: body ? "POST" : "GET", path, body, deadline }, read);
    if (result.kind === "answered") return result;
    return this.withAdvice(result.kind === "unknown" ? { ...result, kind: "unavailable", cause: undefined } : result);
  }

  /** A request about earlier work. However it fails, that says nothing of the work. */
  async look<T>(
    path: string,
    deadline: number,
    read: Reader<T>,
    method: Request["method"] = "GET",
  ): Promise<Answer<T> | Unreachable> {
    const result = await this.ask({ method, path, deadline }, read);
    if (result.kind === "answered") return result;
    const message = `${this.protocol.name} could not be asked for the result. ${result.message}`;
    return { kind: "unreachable", message, layer: result.layer };
  }

  /** Inside this class a failure's message is only the evidence. This puts the vendor's name and our advice before it. */
  private withAdvice(bare: Failure): Failure {
    return { ...bare, ...failure(this.protocol.name, bare.kind, bare.message, bare.cause) };
  }

  private async ask<T>(request: Request, read: Reader<T>): Promise<Answer<T> | Failure> {
    const sent = await this.send(request);
    return sent.kind === "replied" ? this.classify(await decompressReply(sent.reply), read) : sent;
  }

  private async send({ path, body, headers, connection, ...rest }: Request): Promise<Replied | Failure> {
    const { content, type } = await encodeBody(body);
    const request = {
      ...rest,
      url: new URL(this.baseUrl + path),
      headers: { ...this.protocol.headers(), ...headers, ...(type && { "content-type": type }) },
      body: content,
      maxBytes: LIMITS.providerReplyBytes,
    };
    const result = await (connection ? connection.exchange(request) : exchange(request));
    if (result.kind === "never_sent") return notSent(result.reason);
    if (result.kind === "answered") {
      this.protocol.onReply?.(result);
      return { kind: "replied", reply: result };
    }
    const cut = { reason: result.reason, cause: result.timedOut ? "timeout" : "connection_lost" } as const;
    return result.part ? { kind: "replied", reply: { ...result.part, cut } } : unanswered(cut);
  }

  private classify<T>(raw: RawReply, read: Reader<T>): Answer<T> | Failure {
    const { protocol } = this;
    const { status, headers, body, cut } = raw;
    const reply = {
      status,
      headers,
      body,
      json: cut ? undefined : isEventStream(body) ? protocol.joinEvents?.(parseEvents(body)) : jsonIn(body),
    };
    const traceId = protocol.traceId?.(reply);
    if (cut) return { ...unanswered(cut), traceId };
    const vendorError = protocol.vendorError(reply);
    if (!vendorError && status < 300) {
      const data = read(reply);
      if (data !== undefined) return { kind: "answered", data, headers, traceId };
      const message = `It answered HTTP ${status} with no result that can be read.`;
      return { kind: "unknown", cause: "unreadable_reply", message, traceId };
    }
    const askedWaitMs = retryAfterMs(headers);
    return {
      kind: vendorError?.kind ?? kindOfStatus(status, { hasRetryAfter: askedWaitMs !== undefined }),
      message: quoting(`It answered HTTP ${status}`, vendorError ?? {}),
      traceId,
      httpStatus: status,
      waitMs: askedWaitMs ?? vendorError?.waitMs,
    };
  }
}

async function encodeBody(body?: object): Promise<{ content?: string | Buffer; type?: string | null }> {
  if (!body) return {};
  if (body instanceof EncodedBody) return body;
  if (!(body instanceof FormData)) return { content: JSON.stringify(body), type: "application/json" };
  const form = new Response(body);
  return { content: Buffer.from(await form.arrayBuffer()), type: form.headers.get("content-type") };
}

export const notSent = (reason: string): Failure => ({
  kind: "overloaded",
  layer: "network",
  message: `The request was not sent: ${reason}.`,
});

const unanswered = ({ reason, cause }: NonNullable<RawReply["cut"]>): Failure => ({
  kind: "unknown",
  cause,
  layer: "network",
  message: `No whole reply came: ${reason}.`,
});

/** Whether it is JSON, or may be once it is decompressed, that ended only because it reached the cap. */
export const isOversized = (reply: RawReply): boolean =>
  reply.status < 300 &&
  reply.cut !== undefined &&
  reply.body.length >= LIMITS.providerReplyBytes &&
  (mayBeJson(reply.body) || isCompressed(reply));

/** The reply as it was before it was compressed. This is heavy work, and not for a sender. */
export async function decompressReply(reply: RawReply): Promise<RawReply> {
  if (reply.cut && !isOversized(reply)) return reply;
  const { fault, ...plain } = await decompress(reply, LIMITS.providerReplyBytes);
  // An error's status still says what happened when its body cannot be read.
  const isCut = fault !== undefined && reply.status < 300;
  return { ...plain, cut: isCut ? { reason: fault, cause: "unreadable_reply" } : reply.cut };
}

const utf8 = new TextDecoder();

/** Decoding megabytes of audio only to learn that they are not JSON would be a tenth of a worker's time. */
export const mayBeJson = (body: Buffer): boolean => /^\s*([{["]|$)/.test(body.toString("utf8", 0, 16));

const jsonIn = (body: Buffer): unknown => (mayBeJson(body) ? parseJson(utf8.decode(body)) : undefined);
const parseStart = (body: Buffer): unknown => parseJson(closeCutJson(body) ?? "");
