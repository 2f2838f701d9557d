import type { DoubtCause } from "@onetake/contracts";
import type { Failure, RefusalCode } from "../adapter.ts";

/** What a failure means for the bill, and for trying again. Work that is `unavailable` failed; `overloaded`, it never began. */
export type Verdict = RefusalCode | "unavailable" | "overloaded" | "throttled" | "unknown";
export type FinalVerdict = Exclude<Verdict, "throttled">;

const STATUS_VERDICTS: Record<number, Verdict> = {
  303: "unknown", // "See other" follows work that was done.
  401: "provider_auth",
  402: "provider_quota",
  403: "provider_auth",
  408: "unknown",
  425: "throttled", // "Too early".
  429: "throttled",
  499: "unknown", // A proxy's word for a connection that broke.
};

/**
 * For a reply with no code from its vendor's own list. A gateway answers 500 or 503, in any vendor's shape, when its
 * upstream breaks in mid-call. Only one that turns a request away knows when to ask for it again.
 */
export function verdictOfStatus(status: number, { hasRetryAfter = false } = {}): Verdict {
  if (status === 503 && hasRetryAfter) return "overloaded";
  return STATUS_VERDICTS[status] ?? (status >= 300 && status < 500 ? "provider_rejected" : "unknown");
}

const words = (list: string): RegExp => new RegExp(`(^|_)(${list})(_|$)`);
const BUSY_CODE = words(
  "rate_?limit(ed|s)?|rate_quota|throttl[a-z]+|concurren[a-z]+|too_many_requests|busy|slow_down|" +
    "already_(running|processing|in_progress)|per_(second|minute)",
);
const NO_CREDIT_CODE = words(
  "billing|quota|credits?|balance|funds|budget|payment|arrear[a-z]*|(spend|spending|usage|hard)_limit",
);
/** Only a message's opening is believed, since the rest may quote what a tenant wrote. */
const NO_CREDIT_MESSAGE =
  /^(billing hard limit|insufficient (account )?(balance|credit|funds|quota)|your credit balance is too low|budget has been exceeded)/i;

/**
 * Vendors and their gateways keep coining codes for "no credit" and "not now", and send them under any 4xx status. A
 * 4xx billed nothing, so reading their words risks no second charge. An earlier code outweighs a later one.
 */
export function verdictOfWords(status: number, codes: unknown[], message?: string | null): Verdict | undefined {
  if (status < 400 || status >= 500 || verdictOfStatus(status) === "unknown") return undefined;
  for (const code of codes.filter((each) => typeof each === "string")) {
    const name = code.replace(/(?<=[a-z])(?=[A-Z])|\W/g, "_").toLowerCase();
    if (BUSY_CODE.test(name)) return "throttled";
    if (NO_CREDIT_CODE.test(name)) return "provider_quota";
  }
  if (NO_CREDIT_MESSAGE.test(message ?? "")) return "provider_quota";
}

/** Turns lists of a vendor's error codes into a look-up. */
export function verdictsByCode(lists: Partial<Record<Verdict, (string | number)[]>>): ReadonlyMap<string, Verdict> {
  return new Map(
    Object.entries(lists).flatMap(([verdict, codes]) => codes.map((code) => [String(code), verdict as Verdict])),
  );
}

const ADVICE: Record<Verdict, string> = {
  unavailable: "could not do the work. Try again later.",
  overloaded: "could not take the work. Try again later.",
  throttled: "asks for fewer requests. If this goes on, lower the provider's concurrency or requestsPerMinute.",
  unknown: "left the outcome unclear. Check its records before resending.",
  provider_auth: "refused the key. Check that it is valid at this address, and may use this model.",
  provider_quota: "has no credit or allowance left for this key. Check the account, then retry.",
  provider_rejected: "refused the request. Check it, and the address, model, voice and options in the catalogue.",
  content_refused: "refused the content. Reword it, and submit it under a new requestId.",
};

/** The evidence comes last, since a long message loses its end. */
export const explain = (vendor: string, verdict: Verdict, evidence: string): string =>
  `${vendor} ${ADVICE[verdict]} ${evidence}`;

export function failure(
  vendor: string,
  verdict: FinalVerdict,
  evidence: string,
  cause: DoubtCause = "unclear_answer",
): Exclude<Failure, { kind: "throttled" }> {
  const message = explain(vendor, verdict, evidence);
  if (verdict === "unknown") return { kind: verdict, cause, message };
  if (verdict === "unavailable") return { kind: verdict, message };
  if (verdict === "overloaded") return { kind: "unavailable", neverBegan: true, message };
  return { kind: "refused", code: verdict, message };
}

/** Ends a sentence with the vendor's own code and message, where it gave them. */
export function quoting(opening: string, { code, message }: { code?: unknown; message?: string | null }): string {
  const hasCode = typeof code === "string" || typeof code === "number";
  return `${opening}${hasCode ? ` with code ${code}` : ""}${message ? `: "${message}"` : ""}.`;
}
