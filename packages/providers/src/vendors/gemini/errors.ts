import { z } from "zod";
import { kindOfWords, kindsByCode } from "../../http/failure-kinds.ts";
import type { Reply, VendorError } from "../../http/vendor-api.ts";

const Detail = z
  .object({
    reason: z.string().optional(),
    retryDelay: z.string().optional(),
    violations: z.array(z.object({ quotaId: z.string().optional() })).optional(),
  })
  .catch({});
const ErrorBody = z.object({
  error: z.object({
    code: z.int(),
    status: z.string(),
    message: z.string().nullish(),
    details: z.array(Detail).catch([]),
  }),
});

/** Google says that it does not charge for a request that fails with 500. It does not say so of a 504, which may have run. */
const KINDS_BY_STATUS = kindsByCode({ unavailable: ["INTERNAL"], overloaded: ["UNAVAILABLE"] });

export function vendorError({ status: httpStatus, json }: Reply): VendorError | undefined {
  const error = ErrorBody.safeParse(json).data?.error;
  if (!error) return undefined;
  const { status, message, details } = error;
  const isOutForToday = details.some(({ violations }) =>
    violations?.some(({ quotaId }) => quotaId?.includes("PerDay")),
  );
  // A wrong key is a 400.
  const isBadKey = details.some(({ reason }) => reason === "API_KEY_INVALID");
  // Only its words tell a spent budget from a rate limit.
  const kind = isOutForToday ? "provider_quota" : (KINDS_BY_STATUS.get(status) ?? kindOfWords(httpStatus, [], message));
  const waitSeconds = Number.parseFloat(details.find(({ retryDelay }) => retryDelay)?.retryDelay ?? "");
  return {
    code: status,
    message,
    kind: isBadKey ? "provider_auth" : kind,
    waitMs: Math.ceil(1_000 * waitSeconds) || undefined,
  };
}
