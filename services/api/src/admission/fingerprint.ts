import { hash } from "node:crypto";
import { canonicalJson, forEachKind, JOB_REQUESTS, type JobRequest } from "@onetake/contracts";
import type { z } from "zod";

/** Stored fingerprints hold the defaults of these fields, so they are hashed whatever their value. Never add to this. */
const ALWAYS_HASHED = ["metadata", "format", "gapSeconds", "retake", "count"];

const shortHash = (text: string): string => hash("sha256", text, "base64url").slice(0, 22);

export const digestOf = (value: unknown): string => shortHash(canonicalJson(value));

/**
 * Makes the fingerprint of one kind of request. It is equal for requests that differ only in key order, confirmation,
 * or whether they spell out a default. A field at its default is left out, so a new one changes no stored fingerprint.
 */
export function fingerprinterFor({ shape }: z.ZodObject): (request: object, defaults?: object) => string {
  const unhashed = Object.entries<z.ZodType>(shape).flatMap(([name, field]) => {
    const { data } = field.safeParse(undefined);
    return data === undefined || ALWAYS_HASHED.includes(name) ? [] : { name, json: canonicalJson(data) };
  });
  return (request, defaults = {}) => {
    const fields: Record<string, unknown> = { ...request, confirmExecution: undefined, savedSha256: undefined };
    for (const [name, value] of Object.entries(defaults)) fields[name] ??= value;
    for (const { name, json } of unhashed) if (canonicalJson(fields[name]) === json) fields[name] = undefined;
    return digestOf(fields);
  };
}

const FINGERPRINTERS = forEachKind((kind) => fingerprinterFor(JOB_REQUESTS[kind]));

/** `defaults` are what the catalogue filled in when the job was admitted. */
export const fingerprintOf = (request: JobRequest, defaults?: Record<string, unknown>): string =>
  FINGERPRINTERS[request.kind](request, defaults);

/** Equal for requests that ask for the same thing, whatever their requestIds and wherever their readings are to come from. */
export const contentHashOf = (request: JobRequest): string =>
  FINGERPRINTERS[request.kind]({
    ...request,
    requestId: undefined,
    basedOn: undefined,
    reuse: undefined,
    retake: undefined,
  });

/** Equal for requests that have the same text to speak, however it is to be finished. */
export function wordsHashOf(request: JobRequest): string | undefined {
  const words = "script" in request ? request.script : "text" in request ? request.text : undefined;
  return words && shortHash(words);
}
