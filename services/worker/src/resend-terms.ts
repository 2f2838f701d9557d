import { type Call, type Job, NO_RETRIES, resendLimitsOf, type ResendRule, termsFor } from "@onetake/ledger";
import type { WorkerContext } from "./context.ts";

/** The terms on which `onUncertain` may buy a call again. Undefined if the call is for a person to decide. */
export async function resendRuleFor(context: WorkerContext, job: Job, call: Call): Promise<ResendRule | undefined> {
  const { ledger, access, catalogue } = context;
  const limits = resendLimitsOf(call, catalogue.providerNamed(call.order.provider)?.retrySettings ?? NO_RETRIES);
  if (!limits) return undefined;

  const { keyId } = job.account;
  const [key, tenantBudget] = await Promise.all([access.keys.get(keyId), access.controls.tenantBudget(job.tenant)]);
  if (key?.revokedAt) return undefined;
  // The console pays with no key.
  return { ...limits, terms: termsFor(key ?? { id: keyId }, { tenantBudget, day: ledger.usage.today() }) };
}
