import { blockingSwitch, CONSOLE_TENANT, type SwitchName, type TenantControls } from "@onetake/access";
import { type JobKind, type KeyInfo, type KeyPolicy, Problem, type Uses } from "@onetake/contracts";
import { type Terms, termsFor } from "@onetake/ledger";
import type { ApiContext } from "../context.ts";

/** Whoever a job is charged to: a caller's key, or the console. */
export type Payer = KeyPolicy &
  Pick<KeyInfo, "id" | "tenant"> & {
    /** Read with the key, if it was presented. */
    controls?: TenantControls;
  };

/** The admin's own trials. Giving this tenant a budget caps them. */
export const CONSOLE: Payer = { id: "console", tenant: CONSOLE_TENANT };

/** What holds for a payer at this moment. */
export interface PayerLimits {
  payer: Payer;
  terms: Terms;
  switchedOff: ReadonlySet<SwitchName>;
}

export async function limitsOf({ ledger, access, catalogue }: ApiContext, payer: Payer): Promise<PayerLimits> {
  const { budget: tenantBudget, switchedOff } = payer.controls ?? (await access.controls.of(payer.tenant));
  const terms = termsFor(payer, { tenantBudget, day: ledger.usage.today(), openLimits: catalogue.openLimits });
  return { payer, switchedOff, terms };
}

/** Why the key may not have this work done, if it may not. */
export function barredUse(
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
    const barred = allowed && used.find((name) => !allowed.includes(name));
    if (barred) return `This key may not use the ${what} ${barred}. It may use ${allowed.join(", ") || "none"}.`;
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
  const barred = barredUse(payer, kind, uses);
  if (barred) throw new Problem("forbidden", barred);
  const off = blockingSwitch(switchedOff, kind, providers);
  if (off && (!fallbackProviders || blockingSwitch(switchedOff, kind, fallbackProviders)))
    throw new Problem("disabled", `The admin has switched off the ${off}. Try again once it is on.`);
}
