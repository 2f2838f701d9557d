import { setTimeout as delay } from "node:timers/promises";

/** The first truthy answer of `look`. */
export async function until<T>(signal: AbortSignal, look: () => T | Promise<T>, everyMs = 5) {
  for (;;) {
    signal.throwIfAborted();
    const found = await look();
    if (found) return found;
    await delay(everyMs);
  }
}
