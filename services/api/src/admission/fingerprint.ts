import { createHash } from "node:crypto";
import type { JobRequest } from "@onetake/contracts";

const sortKeys = (_key: string, value: unknown): unknown =>
  value && typeof value === "object" && !Array.isArray(value)
    ? Object.entries(value)
        .filter(([, field]) => field !== undefined)
        .sort(([a], [b]) => (a < b ? -1 : 1))
    : value;

export const canonicalJson = (value: object): string => JSON.stringify(value, sortKeys);

/** Equal for requests that differ only in key order, confirmation, or whether they spell out a default. */
export function fingerprintOf(
  { confirmExecution, ...request }: JobRequest,
  defaults?: Record<string, unknown>,
): string {
  const given = Object.entries(request).filter(([, value]) => value !== undefined);
  const canonical = canonicalJson({ ...defaults, ...Object.fromEntries(given) });
  return createHash("sha256").update(canonical).digest("base64url").slice(0, 22);
}
