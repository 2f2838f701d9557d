/** Says which kind of failure a reply is. What follows from each kind is in the ledger's `rules/failure-table.ts`. */
import type { DoubtCause, Failure, FailureKind } from "@onetake/contracts";

const KINDS_BY_STATUS: Record<number, FailureKind> = {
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
export function kindOfStatus(status: number, { hasRetryAfter = false } = {}): FailureKind {
  if (status === 503 && hasRetryAfter) return "overloaded";
  return KINDS_BY_STATUS[status] ?? (status >= 300 && status < 500 ? "provider_rejected" : "unknown");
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
  /^(billing hard limit|insufficient (account )?(balance|credit|funds|quota)|your credit balance is too low|budget has been exceeded|your [\w ]{1,30} has exceeded its [\w ]{0,20}spend(ing)? cap|your prepayment credits are depleted)/i;

/**
 * Vendors and their gateways keep coining codes for "no credit" and "not now", and send them under any 4xx status. A
 * 4xx billed nothing, so reading their words risks no second charge. An earlier code outweighs a later one.
 */
export function kindOfWords(status: number, codes: unknown[], message?: string | null): FailureKind | undefined {
  if (status < 400 || status >= 500 || kindOfStatus(status) === "unknown") return undefined;
  for (const code of codes.filter((each) => typeof each === "string")) {
    const name = code.replace(/(?<=[a-z])(?=[A-Z])|\W/g, "_").toLowerCase();
    if (BUSY_CODE.test(name)) return "throttled";
    if (NO_CREDIT_CODE.test(name)) return "provider_quota";
  }
  if (NO_CREDIT_MESSAGE.test(message ?? "")) return "provider_quota";
}

/** Turns lists of a vendor's error codes into a look-up. */
export function kindsByCode(
  lists: Partial<Record<FailureKind, (string | number)[]>>,
): ReadonlyMap<string, FailureKind> {
  return new Map(
    Object.entries(lists).flatMap(([kind, codes]) => codes.map((code) => [String(code), kind as FailureKind])),
  );
}

const ADVICE: Record<FailureKind, string> = {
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
export function failure(
  vendor: string,
  kind: FailureKind,
  evidence: string,
  cause: DoubtCause = "unclear_answer",
): Failure {
  return { kind, message: `${vendor} ${ADVICE[kind]} ${evidence}`, ...(kind === "unknown" && { cause }) };
}

/** Ends a sentence with the vendor's own code and message, where it gave them. */
export function quoting(opening: string, { code, message }: { code?: unknown; message?: string | null }): string {
  const hasCode = typeof code === "string" || typeof code === "number";
  return `${opening}${hasCode ? ` with code ${code}` : ""}${message ? `: "${message}"` : ""}.`;
}
