/** What the catalogue says is to follow a call's failure. */
import { toMicros } from "@onetake/contracts";
import { type Call, estimateOf, type Job, type ResendRule, type RetryPolicy, termsFor } from "@onetake/ledger";
import type { Provider } from "@onetake/providers";
import type { WorkerContext } from "./context.ts";

/** Looking lasts as long as listening, within these. Replicate keeps a result for an hour. */
const SHORTEST_LOOK_MS = 5_000;
const LONGEST_LOOK_MS = 30 * 60_000;

export const NEVER_AGAIN: RetryPolicy = { maxRetries: 0, deduplicates: false, resendsAtOnce: false };

export const resendsAtOnce = ({ entry }: Provider, { unitPrice }: Call): boolean =>
  unitPrice === 0 && entry.onUncertain !== "hold";

export function retryPolicyFor(provider: Provider, call: Call): RetryPolicy {
  const { adapter, entry, lateReplyMs } = provider;
  const canBeAsked = call.checkpoint?.taskId ? adapter.poll : adapter.history;
  return {
    maxRetries: entry.maxRetries,
    deduplicates: adapter.deduplicates ?? false,
    resendsAtOnce: resendsAtOnce(provider, call),
    lookMs: canBeAsked && Math.min(Math.max(lateReplyMs, SHORTEST_LOOK_MS), LONGEST_LOOK_MS),
  };
}

/** Undefined if an uncertain call is for a person to decide. */
export async function resendRuleFor(context: WorkerContext, job: Job, call: Call): Promise<ResendRule | undefined> {
  const { ledger, access, catalogue } = context;
  const { onUncertain = "hold", maxRetries = 0 } = catalogue.providerNamed(call.order.provider)?.entry ?? {};
  if (onUncertain === "hold") return undefined;
  const sums = onUncertain === "resend" ? undefined : onUncertain;
  if (sums && estimateOf(call) > toMicros(sums.resendUpTo)) return undefined;

  const { keyId } = job.account;
  const [key, tenantBudget] = await Promise.all([access.keys.get(keyId), access.controls.tenantBudget(job.tenant)]);
  if (key?.revokedAt) return undefined;
  // The console pays with no key.
  const terms = termsFor(key ?? { id: keyId }, {
    tenantBudget,
    day: ledger.usage.today(),
  });
  return { terms, maxRetries, perDay: sums?.perDay };
}
