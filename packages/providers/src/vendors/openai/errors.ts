import { z } from "zod";
import { kindOfWords, kindsByCode } from "../../http/failure-kinds.ts";
import { SchemaErrors } from "../../http/fields.ts";
import type { Reply, VendorError } from "../../http/vendor-api.ts";

const KINDS_BY_CODE = kindsByCode({
  overloaded: ["server_is_overloaded"],
  // Kokoro-FastAPI's. OpenAI's own `server_error` is not here, since gateways use it for a call that broke midway.
  unavailable: ["processing_error"],
  // No credit arrives as a 429, which would be waited out for ever, or as a 400, which would blame the request.
  provider_quota: [
    "insufficient_quota",
    "billing_hard_limit_reached",
    "credit_balance_exhausted",
    "organization_spend_limit_exceeded",
    "project_spend_limit_exceeded",
    "organization_usage_limit_exceeded",
  ],
  content_refused: ["moderation_blocked", "content_policy_violation"],
});

const Described = z.object({
  message: z.string(),
  code: z.union([z.string(), z.number()]).nullish(),
  type: z.string().nullish(),
});

const ErrorBody: z.ZodType<z.output<typeof Described>> = z.union([
  // OpenAI and LocalAI
  z.object({ error: Described }).transform(({ error }) => error),
  // stable-diffusion.cpp
  z
    .object({ error: z.string(), message: z.string().optional() })
    .transform(({ error, message }) => (message ? { code: error, message } : { message: error })),
  // Kokoro-FastAPI
  z
    .object({ detail: Described.extend({ error: z.string().optional() }) })
    .transform(({ detail }) => ({ ...detail, code: detail.error })),
  // speaches, and any FastAPI server
  z.object({ detail: z.union([z.string(), SchemaErrors]) }).transform(({ detail }) => ({ message: detail })),
]);

export function vendorError({ status, json }: Reply): VendorError | undefined {
  const error = ErrorBody.safeParse(json).data;
  if (!error) return undefined;
  const { code, type, message } = error;
  const listed = KINDS_BY_CODE.get(String(code)) ?? KINDS_BY_CODE.get(String(type));
  return { code: code || type || null, message, kind: listed ?? kindOfWords(status, [code, type], message) };
}
