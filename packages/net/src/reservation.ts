import type { Connection } from "./connection.ts";
import { ConnectionPool } from "./connection-pool.ts";
import { dialFor, proxyFor } from "./dispatchers.ts";
import { exchange, type HttpRequest, type HttpResult, timerFor } from "./exchange.ts";
import { failureReason } from "./failure-reason.ts";

/** A connection that stands ready for one request. */
export class Reservation {
  constructor(
    private readonly pool: ConnectionPool,
    private held?: Connection,
  ) {}

  /** As `exchange`, to the origin that was reserved. A second request is never sent. */
  async exchange(request: Omit<HttpRequest, "guard">): Promise<HttpResult> {
    const { pool, held: connection } = this;
    if (!connection) return { kind: "never_sent", reason: "its connection was given up", blocked: false };
    this.held = undefined;
    const result = await exchange(request, connection);
    if (result.kind === "answered") pool.expectMore();
    else if (result.kind === "unanswered" && !result.part && !result.timedOut) pool.beWary(connection.wear);
    // Servers often close a connection after an error, and do not always say so.
    if (result.kind === "answered" && result.status < 300) {
      connection.rest();
      pool.keep(connection);
    } else {
      connection.close();
    }
    return result;
  }

  /** Hands the connection back, unless a request has had it. */
  release(): void {
    if (this.held) this.pool.keep(this.held);
    this.held = undefined;
  }
}

const DIRECT = {};
const poolsByProxy = new WeakMap<object, Map<string, ConnectionPool>>();

function poolFor(url: URL): ConnectionPool {
  const route = proxyFor(url) ?? DIRECT;
  const pools = poolsByProxy.get(route) ?? new Map<string, ConnectionPool>();
  const pool = pools.get(url.origin) ?? new ConnectionPool(url.origin, dialFor(url));
  poolsByProxy.set(route, pools.set(url.origin, pool));
  return pool;
}

/**
 * Takes a fresh connection or dials one, and sends nothing. It never rejects, but may give the reason that there is none.
 * There is no address guard here, so the URL must be one that the operator has set.
 */
export function reserve(url: URL, deadline: number, hangUp?: AbortSignal): Promise<Reservation | string> {
  if (hangUp?.aborted) return Promise.resolve("we hung up");
  const pool = poolFor(url);
  const idle = pool.borrowIdle();
  if (idle) return Promise.resolve(new Reservation(pool, idle));

  return new Promise((resolve) => {
    let isWaiting = true;
    const settle = (outcome: Reservation | string): void => {
      isWaiting = false;
      clearTimeout(timer);
      hangUp?.removeEventListener("abort", stopWaiting);
      resolve(outcome);
    };
    const stopWaiting = (): void => settle("we hung up");
    const timer = timerFor(deadline, () => settle("timed out before sending"));
    hangUp?.addEventListener("abort", stopWaiting);
    pool.open().then(
      (connection) => (isWaiting ? settle(new Reservation(pool, connection)) : pool.keep(connection)),
      (error: Error) => settle(failureReason(error)),
    );
  });
}
