import { z } from "zod";
import { kindOfWords, kindsByCode } from "../../http/failure-kinds.ts";
import { SchemaErrors } from "../../http/fields.ts";
import type { Reply, VendorError } from "../../http/vendor-api.ts";

/** Codes whose HTTP status misleads or says too little: no credit can be a 400 or a 401, and so can a missing voice. */
const KINDS_BY_CODE = kindsByCode({
  overloaded: ["service_unavailable", "maintenance"],
  provider_quota: ["insufficient_credits", "quota_exceeded"],
  provider_auth: ["invalid_api_key", "missing_api_key"],
  provider_rejected: [
    "voice_not_found",
    "voice_access_denied",
    "model_access_denied",
    "feature_not_available",
    "subscription_required",
    "max_character_limit_exceeded",
  ],
});

/** The current shape has `code`, the older one only `status`, and where there are both they can differ. */
const Detail = z.object({ message: z.string().nullish(), code: z.string().nullish(), status: z.string().nullish() });
const ErrorBody = z.object({ detail: z.union([Detail, SchemaErrors, z.string()]) });

/** Speech creates nothing that could clash, so a conflict can only be with work that is still running. */
const CONFLICT = 409;

export function vendorError(reply: Reply): VendorError | undefined {
  const byStatus = reply.status === CONFLICT ? "throttled" : undefined;
  const detail = ErrorBody.safeParse(reply.json).data?.detail;
  if (detail === undefined) return byStatus && { kind: byStatus };
  if (typeof detail === "string") return { message: detail, kind: byStatus };
  const { code, status, message } = detail;
  const listed = KINDS_BY_CODE.get(status ?? "") ?? KINDS_BY_CODE.get(code ?? "");
  const kind = listed ?? kindOfWords(reply.status, [status, code], message) ?? byStatus;
  return { code: code ?? status, message, kind };
}
