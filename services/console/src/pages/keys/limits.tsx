/** The fields in which limits are set, and how each is read back. */
import type { Budget } from "@onetake/contracts";
import type { ReactNode } from "react";
import { Input, Select } from "../../parts/fields.tsx";
import { FieldError } from "../../parts/form-alert.tsx";
import { textIn } from "../../parts/forms.tsx";
import { t } from "../../words/index.ts";

type Limit = "maxCost" | "maxJobs" | "maxCostPerJob" | "approveAbove";

/** A browser's number field drops a comma unseen, so 1,50 would become 150. */
export function numberIn(form: FormData, name: Limit): number | undefined {
  const typed = textIn(form, name).normalize("NFKC").trim();
  if (typed === "") return undefined;
  const isCount = name === "maxJobs";
  if ((isCount ? /^\d+$/ : /^(\d+\.?\d*|\.\d+)$/).test(typed)) return Number(typed);
  throw new FieldError(name, (isCount ? t.notACount : t.notAnAmount)(t[name], typed));
}

export function LimitField({ name, value }: { name: Limit; value?: number | null }): ReactNode {
  const mode = name === "maxJobs" ? "numeric" : "decimal";
  return <Input label={t[name]} name={name} inputMode={mode} placeholder={t.noLimit} defaultValue={value ?? ""} />;
}

export function BudgetFields({ budget }: { budget?: Budget | null }): ReactNode {
  return (
    <div className="pair">
      <Select label={t.budget} names={t.periods} name="period" defaultValue={budget?.period ?? "month"} />
      <input type="hidden" name="shownPeriod" value={budget?.period ?? "month"} />
      <LimitField name="maxCost" value={budget?.maxCost} />
      <LimitField name="maxJobs" value={budget?.maxJobs} />
    </div>
  );
}

export function budgetIn(form: FormData): Budget | null {
  const [maxCost, maxJobs] = [numberIn(form, "maxCost"), numberIn(form, "maxJobs")];
  const period = form.get("period") as Budget["period"];
  if (maxCost !== undefined || maxJobs !== undefined) return { period, maxCost, maxJobs };
  if (period === form.get("shownPeriod")) return null;
  throw new FieldError("maxCost", t.needsAmount(t.periods[period]));
}
