import type { Socket } from "node:net";
import { type buildConnector, Client, type Dispatcher } from "undici";
import { CLIENT_OPTIONS, type Dial } from "./dispatchers.ts";

/**
 * How long a connection may lie idle and still carry a paid call. A stale one looks just like a server that read the
 * request and died, so these are well under the times after which servers close one.
 */
const FRESH_FOR_MS = { used: 1_000, unused: 4_000 };
export type Wear = keyof typeof FRESH_FOR_MS;

/** One connection that carries one request at a time, and knows for how long it can be trusted with another. */
export class Connection {
  wear: Wear = "unused";
  #socket: Socket;
  #client?: Client;
  #isIdle = true;
  /** By both clocks, since one stands still while the machine sleeps and the other can be set back. */
  #idleSince = { wall: Date.now(), steady: performance.now() };

  constructor(
    socket: Socket,
    private readonly origin: string,
    private readonly dial: Dial,
    private readonly onClosedEarly: (wear: Wear) => void,
  ) {
    this.#socket = this.#watch(socket).unref();
    // Whatever a server says before it is asked, such as a 408, is a farewell.
    socket.once("readable", () => this.#isIdle && this.wear === "unused" && socket.destroy());
  }

  /** Zero or less once it is stale or closed. */
  get freshForMs(): number {
    return this.#socket.destroyed ? 0 : this.#timeLeftMs;
  }

  /** Whether it has gone stale, and the server has not closed it. */
  get hasLasted(): boolean {
    return this.#timeLeftMs <= 0 && !this.#socket.destroyed;
  }

  get #timeLeftMs(): number {
    const { wall, steady } = this.#idleSince;
    return FRESH_FOR_MS[this.wear] - Math.max(Date.now() - wall, performance.now() - steady);
  }

  /** If the socket has gone stale or closed before the first byte is written, undici asks for another. */
  dispatch(options: Dispatcher.DispatchOptions, handler: Dispatcher.DispatchHandler): void {
    if (this.freshForMs <= 0) this.#socket.destroy();
    this.#client ??= new Client(this.origin, {
      ...CLIENT_OPTIONS,
      // The turn of the event loop lets a close that has already arrived be seen.
      connect: (_target, callback) => void setImmediate(() => this.#supply(callback)),
    });
    this.#client.dispatch(options, handler);
  }

  /** Call this as the first byte is written. */
  begin(): void {
    this.#isIdle = false;
  }

  /** Call this when a whole reply has come. */
  rest(): void {
    this.wear = "used";
    this.#isIdle = !this.#socket.destroyed;
    this.#idleSince = { wall: Date.now(), steady: performance.now() };
  }

  close(): void {
    this.#isIdle = false;
    this.#client?.destroy().catch(() => undefined);
    this.#socket.destroy();
  }

  #supply(callback: buildConnector.Callback): void {
    if (this.wear === "unused" && this.freshForMs > 0) return callback(null, this.#socket.ref());
    this.#isIdle = false;
    this.#socket.destroy();
    this.wear = "unused";
    this.dial((...result) => {
      if (result[0] === null) this.#socket = this.#watch(result[1]);
      callback(...result);
    });
  }

  #watch(socket: Socket): Socket {
    return socket
      .on("error", () => undefined)
      .once("close", () => {
        if (socket === this.#socket && this.#isIdle && this.#timeLeftMs > 0) this.onClosedEarly(this.wear);
      });
  }
}
