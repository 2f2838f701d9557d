import { Connection, type Wear } from "./connection.ts";
import type { Dial } from "./dispatchers.ts";

/** Left for what the caller does between taking a connection and writing to it. */
const MARGIN_MS = 100;
const TEND_EVERY_MS = 250;
const SPARE_FOR_MS = 60_000;
/** A server that can be dialled quicker than this is not worth a spare. */
const DISTANT_MS = 50;
const WARY_FOR_MS = 600_000;

/** The idle connections to one origin. Neither they nor its timer keep the process alive. */
export class ConnectionPool {
  /** The newest is last. */
  readonly #idle: Record<Wear, Connection[]> = { used: [], unused: [] };
  /** A server that has closed a connection which we took for fresh may do so under a request. */
  readonly #waryUntil: Record<Wear, number> = { used: 0, unused: 0 };
  /** Some servers close after each reply and do not say so. So one used connection is first left idle, to see that it lasts. */
  #keepsUsed = false;
  #onTrial?: Connection;
  /** The quickest, since a busy process makes any dial look slow. */
  #dialMs = Infinity;
  #spareUntil = 0;
  #isDiallingSpare = false;
  #tending?: NodeJS.Timeout;

  constructor(
    private readonly origin: string,
    private readonly dial: Dial,
  ) {}

  borrowIdle(): Connection | undefined {
    return this.#popFresh("used") ?? this.#popFresh("unused");
  }

  open(): Promise<Connection> {
    const startedAt = performance.now();
    return new Promise((resolve, reject) => {
      this.dial((...[error, socket]) => {
        if (error) return reject(error);
        this.#dialMs = Math.min(this.#dialMs, performance.now() - startedAt);
        resolve(new Connection(socket, this.origin, this.dial, this.beWary));
      });
    });
  }

  keep(connection: Connection): void {
    if (connection.freshForMs <= 0 || this.#isWary(connection.wear)) return connection.close();
    if (connection.wear === "unused" || this.#keepsUsed) this.#idle[connection.wear].push(connection);
    else if (this.#onTrial) connection.close();
    else this.#onTrial = connection;
    this.#startTending();
  }

  /** Says that a call has been answered, so that another is likely to follow. */
  expectMore(): void {
    if (this.#dialMs < DISTANT_MS) return;
    this.#spareUntil = performance.now() + SPARE_FOR_MS;
    this.#startTending();
  }

  /** Stops trusting idle connections of this kind for a while. */
  readonly beWary = (wear: Wear): void => {
    this.#waryUntil[wear] = performance.now() + WARY_FOR_MS;
    for (const connection of this.#idle[wear].splice(0)) connection.close();
    if (wear === "used") this.#endTrial(false);
  };

  #endTrial(keepsUsed: boolean): void {
    this.#keepsUsed = keepsUsed;
    this.#onTrial?.close();
    this.#onTrial = undefined;
  }

  #isWary(wear: Wear): boolean {
    return performance.now() < this.#waryUntil[wear];
  }

  #popFresh(wear: Wear): Connection | undefined {
    for (let connection; (connection = this.#idle[wear].pop()); connection.close()) {
      if (connection.freshForMs > MARGIN_MS) return connection;
    }
    return undefined;
  }

  #startTending(): void {
    this.#tending ??= setInterval(() => this.#tend(), TEND_EVERY_MS).unref();
  }

  #tend(): void {
    if (this.#onTrial?.hasLasted) this.#endTrial(true);
    else if (this.#onTrial && this.#onTrial.freshForMs <= 0) this.#endTrial(false);
    for (const wear of ["used", "unused"] as const) {
      this.#idle[wear] = this.#idle[wear].filter((connection) => connection.freshForMs > 0 || connection.close());
    }
    if (performance.now() < this.#spareUntil && !this.#isWary("unused")) return this.#renewSpare();
    if (this.#onTrial ?? this.#idle.used[0] ?? this.#idle.unused[0]) return;
    clearInterval(this.#tending);
    this.#tending = undefined;
  }

  /** Early enough that the next spare stands before this one is stale. */
  #renewSpare(): void {
    const leadMs = this.#dialMs + 2 * TEND_EVERY_MS + MARGIN_MS;
    if (this.#isDiallingSpare || this.#idle.unused.some(({ freshForMs }) => freshForMs > leadMs)) return;
    this.#isDiallingSpare = true;
    void this.open()
      .then((spare) => this.keep(spare))
      .catch(() => (this.#spareUntil = 0))
      .finally(() => (this.#isDiallingSpare = false));
  }
}
