import type { FailureKind } from "@onetake/contracts";
import { z } from "zod";
import { kindOfWords, kindsByCode } from "../../http/failure-kinds.ts";
import type { Reply, VendorError } from "../../http/vendor-api.ts";

/** DashScope's status says little: debt is a 400, and some of its 429s never clear. */
const KINDS_BY_CODE = kindsByCode({
  provider_quota: [
    "Arrearage",
    "BudgetLimitExceeded",
    "AllocationQuota.FreeTierOnly",
    "CommodityNotPurchased",
    "PrepaidBillOverdue",
    "PostpaidBillOverdue",
  ],
  provider_rejected: ["InvalidParameter", "ModelNotFound", "Endpoint.AccessDenied"],
  content_refused: ["DataInspectionFailed", "IPInfringementSuspect", "CustomRoleBlocked", "FaqRuleBlocked"],
  overloaded: ["ModelUnavailable", "ModelServingError"],
});

const SERVER_FAULT = /^(InternalError|SystemError|RequestTimeOut)/;

const ErrorBody = z.object({ request_id: z.string(), code: z.string().min(1), message: z.string().nullish() });

/** A code may have a detail after a full stop, as in `InvalidParameter.DataInspection`. */
function kindOfCode(status: number, code: string, message?: string | null): FailureKind | undefined {
  if (message?.startsWith("Free allocated quota")) return "provider_quota";
  return KINDS_BY_CODE.get(code) ?? KINDS_BY_CODE.get(code.replace(/\..*/, "")) ?? kindOfWords(status, [code]);
}

/**
 * A failed task has no HTTP status to go by. Most of Alibaba's codes name something wrong with the input, so only one
 * that speaks of the service counts against the provider.
 */
export function kindOfFailedTask(code?: string, message?: string): FailureKind {
  if (!code) return "unavailable";
  const kind = kindOfCode(400, code, message);
  if (kind) return kind === "throttled" ? "overloaded" : kind;
  if (/AccessDenied|InvalidApiKey/.test(code)) return "provider_auth";
  return /^(?!Invalid).*(Internal|System|Time_?out|Serv(er|ice|ing)|Unavailable)/i.test(code)
    ? "unavailable"
    : "provider_rejected";
}

/** Alibaba says that it does not bill a failed picture. Of speech it does not say. */
export const vendorErrorFor =
  ({ failuresAreFree }: { failuresAreFree: boolean }) =>
  ({ status, json }: Reply): VendorError | undefined => {
    const error = ErrorBody.safeParse(json).data;
    if (!error) return undefined;
    const { code, message } = error;
    return {
      code,
      message,
      kind:
        kindOfCode(status, code, message) ?? (failuresAreFree && SERVER_FAULT.test(code) ? "unavailable" : undefined),
    };
  };
