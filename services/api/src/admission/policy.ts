import { blockingSwitch, type SwitchName, type TenantControls } from "@onetake/access";
import { type JobKind, type KeyInfo, type KeyPolicy, Problem } from "@onetake/contracts";
import { KINDS } from "@onetake/kinds";
import { type JobInput, type Terms, termsFor } from "@onetake/ledger";
import type { ApiContext } from "../context.ts";

/** Whoever a job is charged to: a caller's key, or the console. */
export type Payer = KeyPolicy &
  Pick<KeyInfo, "id" | "tenant"> & {
    /** Read with the key, if it was presented. */
    controls?: TenantControls;
  };

/** The admin's own trials. Giving this tenant a budget caps them. */
export const CONSOLE: Payer = { id: "console", tenant: "console" };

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

/** Throws unless the payer may have this work done, and nothing that it needs is switched off. */
export function checkAllowed(
  { payer, switchedOff }: PayerLimits,
  work: { kind: JobKind; input: JobInput; providers: string[] },
): void {
  const { kind, input, providers } = work;
  const { voices = [], imageModels = [] } = KINDS[kind].uses(input);
  const uses: [what: string, used: string[], allowed?: string[] | null][] = [
    ["kind of job", [kind], payer.kinds],
    ["voice", voices, payer.voices],
    ["image model", imageModels, payer.imageModels],
  ];
  for (const [what, used, allowed] of uses) {
    const barred = allowed && used.find((name) => !allowed.includes(name));
    if (barred)
      throw new Problem(
        "forbidden",
        `This key may not use the ${what} ${barred}. It may use ${allowed.join(", ") || "none"}.`,
      );
  }
  const off = blockingSwitch(switchedOff, kind, providers);
  if (off) throw new Problem("disabled", `The admin has switched off the ${off}. Try again once it is on.`);
}
