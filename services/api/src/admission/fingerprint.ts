import { hash } from "node:crypto";
import type { JobRequest } from "@onetake/contracts";

/** JSON with its keys in order. */
export function canonicalJson(value: unknown): string {
  if (typeof value !== "object" || value === null) return JSON.stringify(value);
  if (Array.isArray(value)) return `[${value.map(canonicalJson).join()}]`;
  const fields = value as Record<string, unknown>;
  const names = Object.keys(fields).filter((name) => fields[name] !== undefined);
  return `{${names
    .sort()
    .map((name) => `${JSON.stringify(name)}:${canonicalJson(fields[name])}`)
    .join()}}`;
}

/** Equal for requests that differ only in key order, confirmation, or whether they spell out a default. */
export function fingerprintOf(request: JobRequest, defaults: Record<string, unknown> = {}): string {
  const fields: Record<string, unknown> = { ...request, confirmExecution: undefined };
  for (const [name, value] of Object.entries(defaults)) fields[name] ??= value;
  return hash("sha256", canonicalJson(fields), "base64url").slice(0, 22);
}
