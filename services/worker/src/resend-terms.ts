import {
  type Call,
  type Job,
  NO_RETRIES,
  resendLimitsOf,
  type ResendRule,
  termsFor,
  withCustomer,
} from "@onetake/ledger";
import type { WorkerContext } from "./context.ts";

/** The terms on which `onUncertain` may buy a call again. Undefined if the call is for a person to decide. */
export async function resendRuleFor(context: WorkerContext, job: Job, call: Call): Promise<ResendRule | undefined> {
  const { ledger, access, catalogue } = context;
  const limits = resendLimitsOf(call, catalogue.providerNamed(call.order.provider)?.retrySettings ?? NO_RETRIES);
  if (!limits) return undefined;

  const {
    tenant,
    customer,
    account: { keyId },
  } = job;
  const [key, settings, own] = await Promise.all([
    access.keys.get(keyId),
    access.controls.tenantSettings(tenant),
    customer ? access.controls.customerSettings(tenant, customer) : undefined,
  ]);
  if (key?.revokedAt || own?.enabled === false) return undefined;
  // The console pays with no key.
  const terms = termsFor(key ?? { id: keyId }, settings, { day: ledger.usage.today() });
  return { ...limits, terms: customer ? withCustomer(terms, customer, own?.budget ?? settings.customerBudget) : terms };
}
