import { newId } from "../protocol.ts";

/** A login's tokens. Replies carry the newest, and an older one stops working `lifeMs` after a newer one is first used. */
export class Tokens {
  readonly #expiries = new Map<string, number>();
  #newest: string;
  #replaceAt = 0;

  constructor(
    first: string,
    readonly lifeMs: number,
  ) {
    this.#newest = first;
    this.#expiries.set(first, Infinity);
  }

  get newest() {
    return this.#newest;
  }

  use(token: string) {
    const now = Date.now();
    if (now >= (this.#expiries.get(token) ?? 0)) return false;
    if (token !== this.#newest) return true;
    for (const [older, expiry] of this.#expiries) {
      if (older !== token) this.#expiries.set(older, Math.min(expiry, now + this.lifeMs));
    }
    if (now >= this.#replaceAt) {
      this.#newest = `simulated-key-${newId()}`;
      this.#expiries.set(this.#newest, Infinity);
      this.#replaceAt = now + this.lifeMs;
    }
    return true;
  }
}
