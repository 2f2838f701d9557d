import { blockingSwitch, CONSOLE_TENANT, type TenantControls } from "@onetake/access";
import { type JobKind, type KeyInfo, type KeyPolicy, Problem, type Uses } from "@onetake/contracts";
import { type Terms, termsFor, withCustomer } from "@onetake/ledger";
import type { ApiContext } from "../context/index.ts";

/** Whoever a job is charged to: a caller's key, or the console. */
export type Payer = KeyPolicy &
  Pick<KeyInfo, "id" | "tenant"> & {
    /** Read with the key, if it was presented. */
    controls?: TenantControls;
    /** The trace that the request with the key was a part of. */
    traceparent?: string;
  };

/** The admin's own trials. Giving this tenant a budget caps them. */
export const CONSOLE: Payer = { id: "console", tenant: CONSOLE_TENANT };

/** What holds for a payer at this moment. */
export interface PayerLimits extends TenantControls {
  payer: Payer;
  terms: Terms;
}

export async function limitsOf({ ledger, access, catalogue }: ApiContext, payer: Payer): Promise<PayerLimits> {
  const { settings, switchedOff } = payer.controls ?? (await access.controls.of(payer.tenant));
  const terms = termsFor(payer, settings, { day: ledger.usage.today(), openLimits: catalogue.openLimits });
  return { payer, settings, switchedOff, terms };
}

/** The terms for a job of this customer. Throws if they are switched off. */
export async function termsOf(
  { access }: ApiContext,
  { payer, settings, terms }: PayerLimits,
  customer?: string,
): Promise<Terms> {
  if (customer === undefined) return terms;
  const { budget, enabled } = await access.controls.customerSettings(payer.tenant, customer);
  if (!enabled) throw new Problem("disabled", "The admin has switched off this customer. Try again once they are on.");
  return withCustomer(terms, customer, budget ?? settings.customerBudget);
}

/** Why the key may not have this work done, if it may not. */
export function whyForbidden(
  policy: KeyPolicy,
  kind: JobKind,
  { voices = [], imageModels = [] }: Uses,
): string | undefined {
  // Joining a book is free, and a key that has bought its chapters must not be refused at the end.
  const kinds = policy.kinds?.includes("dialogue") ? [...policy.kinds, "book"] : policy.kinds;
  const uses: [what: string, used: string[], allowed?: string[] | null][] = [
    ["kind of job", [kind], kinds],
    ["voice", voices, policy.voices],
    ["image model", imageModels, policy.imageModels],
  ];
  for (const [what, used, allowed] of uses) {
    const reason = allowed && used.find((name) => !allowed.includes(name));
    if (reason) return `This key may not use the ${what} ${reason}. It may use ${allowed.join(", ") || "none"}.`;
  }
}

/** Throws unless the payer may have this work done, and nothing is switched off that it needs, or else that its fallback needs. */
export function checkAllowed(
  { payer, switchedOff }: PayerLimits,
  {
    kind,
    uses,
    providers,
    fallbackProviders,
  }: { kind: JobKind; uses: Uses; providers: string[]; fallbackProviders?: string[] },
): void {
  const reason = whyForbidden(payer, kind, uses);
  if (reason) throw new Problem("forbidden", reason);
  const off = blockingSwitch(switchedOff, kind, providers);
  if (off && (!fallbackProviders || blockingSwitch(switchedOff, kind, fallbackProviders)))
    throw new Problem("disabled", `The admin has switched off the ${off}. Try again once it is on.`);
}

export async function checkWebhookUrl({ webhookGuard }: ApiContext, url: string): Promise<void> {
  const refusal = await webhookGuard.refusal(new URL(url));
  if (!refusal) return;
  const message = `is refused: ${refusal} Use a public address, or have the operator list this one in ONETAKE_WEBHOOK_ALLOW`;
  throw Problem.ofField("webhookUrl", message, "webhook_not_allowed");
}
