import { newId } from "../protocol.ts";

/**
 * A login's tokens. Replies carry the newest. A replaced one works for `lifeMs` more, counted from the next request,
 * so that one lost reply does not lock a caller out.
 */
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
    for (const [older, expiry] of this.#expiries) {
      if (older !== this.#newest) this.#expiries.set(older, Math.min(expiry, now + this.lifeMs));
    }
    if (token === this.#newest && now >= this.#replaceAt) {
      this.#newest = `simulated-key-${newId()}`;
      this.#expiries.set(this.#newest, Infinity);
      this.#replaceAt = now + this.lifeMs;
    }
    return true;
  }
}
