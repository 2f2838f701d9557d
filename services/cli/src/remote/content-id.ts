import { createHash } from "node:crypto";

const sortKeys = (_key: string, value: unknown): unknown =>
  value && typeof value === "object" && !Array.isArray(value)
    ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)))
    : value;

/** A name that is the same for the same content, whatever its key order. Side files name their jobs by it. */
export const contentId = (prefix: string, content: object): string =>
  `${prefix}-${createHash("sha256").update(JSON.stringify(content, sortKeys)).digest("hex").slice(0, 32)}`;
