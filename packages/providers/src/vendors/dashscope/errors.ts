import type { FailureKind } from "@onetake/contracts";
import { z } from "zod";
import { kindsByCode } from "../../http/failure-kinds.ts";
import type { Reply, VendorError } from "../../http/vendor-api.ts";

/** DashScope's status says little: debt is a 400, and some of its 429s never clear. */
const KINDS_BY_CODE = kindsByCode({
  provider_quota: [
    "Arrearage",
    "AllocationQuota.FreeTierOnly",
    "CommodityNotPurchased",
    "PrepaidBillOverdue",
    "PostpaidBillOverdue",
  ],
  provider_rejected: ["InvalidParameter", "ModelNotFound", "Endpoint.AccessDenied"],
  content_refused: ["DataInspectionFailed", "IPInfringementSuspect"],
  overloaded: ["ModelUnavailable", "ModelServingError"],
});

const SERVER_FAULT = /^(InternalError|SystemError|RequestTimeOut)/;

const ErrorBody = z.object({ request_id: z.string(), code: z.string().min(1), message: z.string().nullish() });

export const kindOfCode = (code = "", message?: string | null): FailureKind | undefined =>
  message?.startsWith("Free allocated quota") ? "provider_quota" : KINDS_BY_CODE.get(code);

/** Alibaba says that it does not bill a failed picture. Of speech it does not say. */
export const vendorErrorFor =
  ({ failuresAreFree }: { failuresAreFree: boolean }) =>
  ({ json }: Reply): VendorError | undefined => {
    const error = ErrorBody.safeParse(json).data;
    if (!error) return undefined;
    const { code, message } = error;
    return {
      code,
      message,
      kind: kindOfCode(code, message) ?? (failuresAreFree && SERVER_FAULT.test(code) ? "unavailable" : undefined),
    };
  };
