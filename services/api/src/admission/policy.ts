import { blockingSwitch, type SwitchName, type TenantControls } from "@onetake/access";
import { type JobKind, type KeyInfo, type KeyPolicy, Problem } from "@onetake/contracts";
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
export interface Standing {
  payer: Payer;
  terms: Terms;
  switchedOff: ReadonlySet<SwitchName>;
}

export async function standingOf({ ledger, access, catalogue }: ApiContext, payer: Payer): Promise<Standing> {
  const { budget: tenantBudget, switchedOff } = payer.controls ?? (await access.controls.of(payer.tenant));
  const terms = termsFor(payer, { tenantBudget, day: ledger.usage.today(), openLimits: catalogue.openLimits });
  return { payer, switchedOff, terms };
}

export function voicesIn(input: JobInput | null): string[] {
  const ids: unknown[] = [
    input?.voiceId,
    ...Object.values<unknown>((input?.voiceMapping as Record<string, unknown>) ?? {}),
  ];
  return [...new Set(ids.filter((id) => typeof id === "string"))];
}

/** Throws unless the payer may have this work done, and nothing that it needs is switched off. */
export function checkAllowed(
  { payer, switchedOff }: Standing,
  work: { kind: JobKind; input: JobInput | null; providers: string[] },
): void {
  const { kind, input, providers } = work;
  const uses: [what: string, used: string[], allowed?: string[] | null][] = [
    ["kind of job", [kind], payer.kinds],
    ["voice", voicesIn(input), payer.voices],
    ["image model", kind === "image" ? [String(input?.model)] : [], payer.imageModels],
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
