/** A view of some bytes that counts how many of them are looked at, so that work can be measured without a clock. */
export function metered(bytes: Buffer, meter: { reads: number }): Buffer {
  const costs = {
    subarray: () => 1,
    toString: (text) => text.length,
    indexOf: (found, _, from = 0) => Math.max(0, (found < 0 ? bytes.length : found) - from),
  };
  return new Proxy(bytes, {
    get(target, key) {
      const value = target[key];
      meter.reads++;
      if (typeof value !== "function") return value;
      return (...args) => {
        const result = value.apply(target, args);
        // Any other method is taken to look at every byte.
        meter.reads += String(key).startsWith("read") ? 1 : (costs[key]?.(result, ...args) ?? bytes.length);
        return key === "subarray" ? metered(result, meter) : result;
      };
    },
  });
}
