import { type Attempt, encodePiece, type Ending } from "./pieces.ts";

/** Pieces go one at a time, so that a long reply delays Redis's other work by no more than this much. */
const PIECE_BYTES = 256 * 1024;

interface Outlet {
  /** Gives how many processes heard it. */
  publish: (message: Buffer) => Promise<number>;
  /** Resolves once requests for a replay reach this broadcast. */
  open: () => Promise<unknown>;
  close: () => void;
}

/** A sender's side of one reply. It never waits or throws, so no listener and no fault here can slow the reply. */
export class Broadcast {
  private readonly chunks: Buffer[] = [];
  private ending?: Ending;
  /** The next chunk to publish, and its offset. Absent while nobody listens. */
  private next?: { at: number; offset: number };
  private isPublishing = false;

  constructor(
    private readonly attempt: Attempt,
    private readonly outlet: Outlet,
  ) {}

  readonly write = (chunk: Buffer): void => {
    // Most replies come whole in one tick, and cost no command at all.
    if (this.chunks.push(chunk) === 1) setImmediate(() => void this.announce().catch(() => undefined));
    void this.publish();
  };

  end(ending: Ending): void {
    this.ending = ending;
    this.outlet.close();
    void this.publish();
  }

  /** Starts again from the first byte. Listeners drop what they have already. */
  replay(): void {
    this.next = { at: 0, offset: 0 };
    void this.publish();
  }

  private async announce(): Promise<void> {
    if (this.ending) return;
    await this.outlet.open();
    const listeners = await this.outlet.publish(encodePiece({ ...this.attempt, offset: 0, bytes: Buffer.alloc(0) }));
    if (listeners > 0 && !this.next) this.replay();
  }

  private async publish(): Promise<void> {
    if (this.isPublishing) return;
    this.isPublishing = true;
    for (let from = this.next; from && (from.at < this.chunks.length || this.ending); from = this.next) {
      const bytes = this.bytesFrom(from);
      const ending = from.at === this.chunks.length ? this.ending : undefined;
      const piece = { ...this.attempt, offset: from.offset - bytes.length, ending, bytes };
      const listeners = await this.outlet.publish(encodePiece(piece)).catch(() => 0);
      if (this.next === from && (ending || listeners === 0)) this.next = undefined;
    }
    this.isPublishing = false;
  }

  /** Takes the next piece's bytes, and moves `place` past them. */
  private bytesFrom(place: { at: number; offset: number }): Buffer {
    const [first, limit] = [place.at, place.offset + PIECE_BYTES];
    while (place.at < this.chunks.length && place.offset < limit) place.offset += this.chunks[place.at++]?.length ?? 0;
    return Buffer.concat(this.chunks.slice(first, place.at));
  }
}
