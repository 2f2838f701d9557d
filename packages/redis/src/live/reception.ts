import { EventEmitter, once } from "node:events";
import type { Ending, Piece } from "./pieces.ts";

/** One attempt's reply, as far as it has come. Each reader goes through it at its own pace. */
export class LiveReply {
  private readonly chunks: Buffer[] = [];
  private readonly news = new EventEmitter().setMaxListeners(0);
  private length = 0;
  private ending?: Ending;

  constructor(readonly take: number) {}

  /** Gives false if something before this piece is missing. */
  add({ offset, bytes, ending }: Piece): boolean {
    if (offset > this.length) return false;
    const fresh = bytes.subarray(this.length - offset);
    if (fresh.length > 0) this.chunks.push(fresh);
    this.length += fresh.length;
    this.ending ??= ending;
    this.news.emit("piece");
    return true;
  }

  /** Throws if the reply was cut, or if `signal` aborts while more is awaited. */
  async *read(signal: AbortSignal): AsyncGenerator<Buffer> {
    for (let at = 0; at < this.chunks.length || !this.ending;) {
      const chunk = this.chunks[at];
      if (chunk) {
        at += 1;
        yield chunk;
      } else await once(this.news, "piece", { signal });
    }
    if (this.ending === "cut") throw new Error("The provider's reply was cut off.");
  }
}

/** The replies to one call, shared by all of a process's listeners. */
export class Reception {
  listeners = 0;
  private readonly replies = new Map<string, LiveReply>();
  private readonly news = new EventEmitter().setMaxListeners(0);
  private isMissingPieces = false;

  constructor(private readonly askForReplay: () => void) {}

  add(piece: Piece): void {
    const reply = this.replies.get(piece.token) ?? new LiveReply(piece.take);
    const fits = reply.add(piece);
    if (fits) this.replies.set(piece.token, reply);
    if (!fits && !this.isMissingPieces) this.askForReplay();
    this.isMissingPieces = !fits;
    this.news.emit("piece");
  }

  /** Each reply once it has begun. It ends only by throwing, when `signal` aborts. */
  async *each(signal: AbortSignal): AsyncGenerator<LiveReply> {
    for (let at = 0; ;) {
      const reply = [...this.replies.values()][at];
      if (reply) {
        at += 1;
        yield reply;
      } else await once(this.news, "piece", { signal });
    }
  }
}
