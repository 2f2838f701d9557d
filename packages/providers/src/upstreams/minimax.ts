/** Facts about MiniMax that hold both for its own API and for Microi, which resells it. */
import { LIMITS } from "@onetake/contracts";
import type { ImageRules } from "../adapter.ts";
import { kindsByCode } from "../http/failure-kinds.ts";

/** By `base_resp.status_code`. A code that is not here may have been billed. */
export const MINIMAX_FAILURE_KINDS = kindsByCode({
  // MiniMax advises a retry after these internal errors, but does not say that they are free.
  unknown: [1000, 1001, 1024, 1033],
  throttled: [1002, 1039, 1041, 2045],
  provider_auth: [1004, 2038, 2049],
  provider_quota: [1008, 1028, 1030, 2053, 2056, 2061, 2067, 2068],
  provider_rejected: [1042, 2013, 2042, 2043, 2054, 20132],
  content_refused: [1026, 1027],
});

export const IMAGE_01_RULES: ImageRules = {
  maxPromptChars: 1_500,
  sizes: { min: 512, max: 2_048, multipleOf: 8 },
  maxCount: LIMITS.imagesPerJob,
  maxSeed: Number.MAX_SAFE_INTEGER,
};
