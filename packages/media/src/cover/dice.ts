import { createHash } from "node:crypto";

/** Random choices that repeat exactly for the same key. */
export class Dice {
  readonly #key: Buffer;
  #rolls = 0;

  constructor(key: string) {
    this.#key = createHash("sha256").update(key).digest();
  }

  /** From `low` up to, but not including, `high`. */
  between(low: number, high: number): number {
    const digest = createHash("sha256").update(this.#key).update(String(this.#rolls++)).digest();
    return low + (digest.readUInt32BE() / 2 ** 32) * (high - low);
  }

  /** From `low` to `high`, both included. */
  integer(low: number, high: number): number {
    return Math.floor(this.between(low, high + 1));
  }

  pick<T>(choices: readonly T[]): T {
    return cycle(choices, this.integer(0, choices.length - 1));
  }
}

/** The item at `index`, starting over at the end of the list. */
export function cycle<T>(items: readonly T[], index: number): T {
  const item = items[index % items.length];
  if (item === undefined) throw new RangeError(`No item ${index} in a list of ${items.length}`);
  return item;
}
