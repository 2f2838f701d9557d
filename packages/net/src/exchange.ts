import type { Dispatcher } from "undici";
import { type AddressGuard, BlockedAddressError } from "./address-guard.ts";
import type { Connection } from "./connection.ts";
import { dispatcherFor } from "./dispatchers.ts";
import { failureReason } from "./failure-reason.ts";

export interface HttpRequest {
  method: "GET" | "POST";
  url: URL;
  headers?: Record<string, string>;
  body?: string | Buffer;
  /** Epoch milliseconds by which the whole exchange ends, connecting included. Nothing is sent after it. */
  deadline: number;
  /** The cap on the reply's body. 0 means that the status is enough, and the body is discarded. */
  maxBytes: number;
  /** A body that is declared too large is still read up to the cap, since its start may be of use. */
  keepsStart?: boolean;
  /** Checked on the address that is actually dialled. */
  guard?: AddressGuard;
  late?: LateListening;
  /** Is shown the body of a 200 as it arrives, unless it is compressed. */
  onChunk?: (chunk: Buffer) => void;
}

/** Keeps the connection of a request that was sent open past its deadline. */
export interface LateListening {
  /** Epoch milliseconds. */
  until: number;
  /** Called when the deadline passes with no whole reply. */
  onLate: () => void;
  /** Ends the exchange at any time. */
  hangUp: AbortSignal;
}

export type ReplyHeaders = Record<string, string | undefined>;

export interface HttpReply {
  status: number;
  headers: ReplyHeaders;
  body: Buffer;
}

export type HttpResult =
  | ({ kind: "answered" } & HttpReply)
  /** The server saw no byte of the request, so trying again is free. `blocked` means that the guard refused it. */
  | { kind: "never_sent"; reason: string; blocked: boolean }
  /** The server may have acted on the request. `part` is what came of a reply that had begun. */
  | { kind: "unanswered"; reason: string; timedOut?: boolean; part?: HttpReply };

/** Node fires a longer timer at once. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** Makes one HTTP request, once. It never rejects, retries, follows a redirect or decompresses. */
export function exchange(request: HttpRequest, connection?: Connection): Promise<HttpResult> {
  const { method, url, body, guard } = request;
  // Without this header a server may use any compression that it likes.
  const headers = { "user-agent": "Onetake", "accept-encoding": "identity", ...request.headers };
  const refusal = guard?.refusalWithoutDns(url);
  if (refusal !== undefined) return Promise.resolve({ kind: "never_sent", reason: refusal, blocked: true });

  return new Promise((resolve) => {
    const options = { method, origin: url.origin, path: url.pathname + url.search, headers, body };
    const dispatcher = connection ?? dispatcherFor(url, method === "GET", guard);
    dispatcher.dispatch(options, new ExchangeHandler(request, resolve, connection));
  });
}

/** Follows one request through undici. Only its hooks tell sent from never sent: error codes occur on both sides. */
class ExchangeHandler implements Dispatcher.DispatchHandler {
  readonly #request: HttpRequest;
  readonly #resolve: (result: HttpResult) => void;
  readonly #connection?: Connection;
  readonly #chunks: Buffer[] = [];
  #timer: NodeJS.Timeout;
  #receivedBytes = 0;
  #settled = false;
  /** Set from the moment that the request starts to be written. */
  #sending?: Dispatcher.DispatchController;
  #reply?: { status: number; headers: ReplyHeaders };

  constructor(request: HttpRequest, resolve: (result: HttpResult) => void, connection?: Connection) {
    this.#connection = connection;
    this.#request = request;
    this.#resolve = resolve;
    this.#timer = timerFor(request.deadline, () => this.#passDeadline());
    request.late?.hangUp.addEventListener("abort", this.#stopWaiting);
  }

  /** Runs in the same tick as the first write. The clock is read again, since a frozen process's timers run late. */
  onRequestStart(controller: Dispatcher.DispatchController): void {
    this.#connection?.begin();
    // undici puts a request back in its queue after some faults of its own, though it may have been written.
    if (this.#sending) this.#fail("the connection was closed early");
    if (Date.now() >= this.#request.deadline) this.#timeOut();
    if (this.#request.late?.hangUp.aborted) this.#stopWaiting();
    if (this.#settled) hangUp(controller);
    else this.#sending = controller;
  }

  onResponseStart(_controller: unknown, status: number, headers: Record<string, string | string[] | undefined>): void {
    if (status < 200) return;
    const joined = Object.entries(headers).map(([name, value]) => [name, [value].flat().join(", ")] as const);
    this.#reply = { status, headers: Object.fromEntries(joined) };
    if (this.#request.maxBytes === 0) {
      this.onResponseEnd();
      hangUp(this.#sending);
    } else if (!this.#request.keepsStart) {
      this.#enforceCap(Number(headers["content-length"]));
    }
  }

  onResponseData(_controller: unknown, chunk: Buffer): void {
    this.#chunks.push(chunk);
    this.#receivedBytes += chunk.length;
    if (this.#reply?.status === 200 && !this.#reply.headers["content-encoding"]) this.#request.onChunk?.(chunk);
    this.#enforceCap(this.#receivedBytes);
  }

  onResponseEnd(): void {
    if (this.#reply) this.#settle({ kind: "answered", ...this.#reply, body: Buffer.concat(this.#chunks) });
  }

  onResponseError(_controller: unknown, error: Error): void {
    if (error instanceof BlockedAddressError)
      this.#settle({ kind: "never_sent", reason: error.message, blocked: true });
    else this.#fail(failureReason(error));
  }

  #enforceCap(bodyBytes: number): void {
    if (bodyBytes > this.#request.maxBytes) this.#giveUp(`the reply is larger than ${this.#request.maxBytes} bytes`);
  }

  #passDeadline(): void {
    const { late, deadline } = this.#request;
    if (!this.#sending || !late || late.until <= deadline) return this.#timeOut();
    this.#timer = timerFor(late.until, () => this.#timeOut());
    late.onLate();
  }

  #timeOut(): void {
    this.#giveUp(this.#sending ? "timed out waiting for the reply" : "timed out before sending", true);
  }

  readonly #stopWaiting = (): void => this.#giveUp("we hung up");

  #giveUp(reason: string, timedOut?: boolean): void {
    this.#fail(reason, timedOut);
    hangUp(this.#sending);
  }

  #fail(reason: string, timedOut?: boolean): void {
    if (this.#settled) return;
    const part = this.#reply && { ...this.#reply, body: Buffer.concat(this.#chunks) };
    if (this.#sending) this.#settle({ kind: "unanswered", reason, timedOut, part });
    else this.#settle({ kind: "never_sent", reason, blocked: false });
  }

  /** The first result stands. */
  #settle(result: HttpResult): void {
    this.#settled = true;
    clearTimeout(this.#timer);
    this.#request.late?.hangUp.removeEventListener("abort", this.#stopWaiting);
    this.#resolve(result);
  }
}

export const timerFor = (instant: number, act: () => void): NodeJS.Timeout =>
  setTimeout(act, Math.min(Math.max(instant - Date.now(), 0), LONGEST_TIMER_MS));

function hangUp(controller: Dispatcher.DispatchController | undefined): void {
  controller?.abort(new Error("The exchange is over."));
}
