/**
 * An agent shows its user a quote, and confirms it by its ID. So an ID that we make for a quote holds a digest of what
 * was quoted, and confirms nothing else.
 */
import { randomBytes } from "node:crypto";
import type { JobRequest } from "@onetake/contracts";
import { fingerprintOf } from "../../admission/fingerprint.ts";

const OURS = /^agent-([\da-f]{16})-[\da-f]{12}$/;

function idFor(nonce: string, request: JobRequest): string {
  const digest = Buffer.from(fingerprintOf({ ...request, requestId: nonce }), "base64url");
  return `agent-${nonce}-${digest.toString("hex", 0, 6)}`;
}

export const newQuoteId = (request: JobRequest): string => idFor(randomBytes(8).toString("hex"), request);

export function wasQuotedOtherwise(request: JobRequest): boolean {
  const [, nonce] = OURS.exec(request.requestId) ?? [];
  return nonce !== undefined && idFor(nonce, request) !== request.requestId;
}
