/** Reads a reply as the catalogue says. */
import { withWavHeaderIfBare } from "@onetake/media";
import type { Outcome } from "../../adapter.ts";
import { decodeInline, type Entry, fromBase64Field, fromLinkField, resultOf } from "../../http/results.ts";
import type { Reply, VendorError } from "../../http/vendor-api.ts";
import { isObject } from "../../templates/placeholders.ts";
import type { ErrorRule, Result } from "./settings.ts";

/** Where servers usually put the words of an error. */
const MESSAGE_FIELDS = [
  "error.message",
  "message",
  "detail",
  "detail.msg",
  "detail.message",
  "msg",
  "error",
  "Exception",
];

/** The values at a path such as `data.0.url`. A list that is given no index stands for each of its items. */
function valuesAt(json: unknown, path: string): unknown[] {
  const step = (value: unknown, key: string): unknown[] => {
    if (Array.isArray(value))
      return /^\d+$/.test(key) ? [value[Number(key)]] : value.flatMap((each) => step(each, key));
    return isObject(value) && Object.hasOwn(value, key) ? [value[key]] : [];
  };
  const keys = path.match(/[^.[\]$]+/g) ?? [];
  return keys.reduce((found: unknown[], key) => found.flatMap((value) => step(value, key)), [json]).flat();
}

const textsAt = (json: unknown, path: string): string[] =>
  valuesAt(json, path).filter((value): value is string => typeof value === "string" && value !== "");

export function errorOf(rules: ErrorRule[], { status, json }: Reply): VendorError | undefined {
  const codeFor = ({ field = "", equals = [] }: ErrorRule): string | undefined =>
    equals.map(String).find((wanted) => valuesAt(json, field).some((value) => String(value) === wanted));
  const rule = rules.find(
    (each) => (each.status?.includes(status) ?? true) && (!each.field || codeFor(each) !== undefined),
  );
  if (!rule && status < 300) return undefined;
  const message = MESSAGE_FIELDS.flatMap((field) => textsAt(json, field)).join("; ");
  return { kind: rule?.kind, code: rule && codeFor(rule), message };
}

/** Servers label audio as anything, HTML included, so the label is not read. With `isOneFile`, a list holds its pieces. */
export function filesIn(
  { base64, url }: Result,
  { body, json }: Reply,
  isOneFile: boolean,
): Buffer | Entry[] | undefined {
  const field = base64 ?? url;
  if (!field)
    return body.length > 0 && json === undefined && !/^\s*<[!?a-z]{2}/i.test(body.toString("latin1", 0, 64))
      ? body
      : undefined;
  const entries = textsAt(json, field).map(url ? fromLinkField : fromBase64Field);
  if (!isOneFile || entries.length < 2) return entries.length > 0 ? entries : undefined;
  // The first of several links might be only a part of the speech, so that reply is kept for a person.
  const pieces = entries.flatMap((entry) => ("inline" in entry ? decodeInline(entry.inline) : []));
  return pieces.length === entries.length ? Buffer.concat(pieces) : undefined;
}

export function outcomeOf(
  { pcm }: Result,
  found: Buffer | Entry[],
  facts: { wanted: number; traceId?: string },
): Outcome {
  const outcome = Array.isArray(found)
    ? resultOf(found, facts)
    : { kind: "delivered" as const, files: [found], traceId: facts.traceId };
  if (!pcm || outcome.kind !== "delivered") return outcome;
  return { ...outcome, files: outcome.files.map((file) => withWavHeaderIfBare(file, pcm)) };
}
