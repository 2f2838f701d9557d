import type { Budget } from "@onetake/contracts";
import { type ReactNode, useState } from "react";
import { useChange } from "../live.ts";
import { t } from "../words/index.ts";
import { Dialog, DialogButtons } from "./dialog.tsx";
import { Check, Input, Select } from "./fields.tsx";
import { FieldError, FormAlert } from "./form-alert.tsx";

export const textIn = (form: FormData, name: string): string => (form.get(name) as string | null) ?? "";

type Limit = "maxCost" | "maxJobs" | "maxCostPerJob" | "approveAbove";

/** A browser's number field drops a comma unseen, so 1,50 would become 150. */
export function numberIn(form: FormData, name: Limit): number | undefined {
  const typed = textIn(form, name).normalize("NFKC").trim();
  if (typed === "") return undefined;
  const isCount = name === "maxJobs";
  if ((isCount ? /^\d+$/ : /^(\d+\.?\d*|\.\d+)$/).test(typed)) return Number(typed);
  throw new FieldError(name, (isCount ? t.notACount : t.notAnAmount)(t[name], typed));
}

/** The fields that differ from what the form first showed. Someone else may have changed the others meanwhile. */
export const changesIn = <Fields extends object>(
  typed: Fields,
  shown: Partial<Record<keyof Fields, unknown>>,
): Partial<Fields> => {
  const textOf = (value: unknown): string =>
    JSON.stringify(value === false ? null : Array.isArray(value) ? value.toSorted() : (value ?? null), [
      "period",
      "maxCost",
      "maxJobs",
    ]);
  return Object.fromEntries(
    Object.entries(typed).filter(([name, value]) => textOf(value) !== textOf(shown[name as keyof Fields])),
  ) as Partial<Fields>;
};

interface FormDialogProps {
  title: string;
  hint?: string;
  verb?: string;
  onSubmit: (form: FormData) => Promise<unknown>;
  /** In place of `onClose`, once the change is made and the page has reloaded its data. */
  onSaved?: () => void;
  onClose: () => void;
  children?: ReactNode;
}

export function FormDialog({
  title,
  hint,
  verb = t.save,
  onSubmit,
  onSaved,
  onClose,
  children,
}: FormDialogProps): ReactNode {
  const { busy, error, run } = useChange();
  return (
    <Dialog title={title} hint={hint} onClose={onClose}>
      <form
        className="stack"
        onSubmit={(event) => {
          event.preventDefault();
          const form = new FormData(event.currentTarget);
          run(
            async () => onSubmit(form),
            () => (onSaved ?? onClose)(),
          );
        }}
      >
        {children}
        <FormAlert error={error} />
        <DialogButtons>
          <button className="primary" disabled={busy}>
            {verb}
          </button>
        </DialogButtons>
      </form>
    </Dialog>
  );
}

export function LimitField({ name, value }: { name: Limit; value?: number | null }): ReactNode {
  return (
    <Input
      label={t[name]}
      name={name}
      inputMode={name === "maxJobs" ? "numeric" : "decimal"}
      placeholder={t.noLimit}
      defaultValue={value ?? ""}
    />
  );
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

interface AllowListProps {
  name: string;
  label: string;
  choices: string[];
  names?: Record<string, string>;
  allowed?: string[] | null;
}

/** No list allows everything, and an empty one nothing, so having a list is a choice of its own. */
export function AllowList({ name, label, choices, names, allowed }: AllowListProps): ReactNode {
  const [isLimited, setLimited] = useState(Boolean(allowed));
  return (
    <fieldset aria-label={label}>
      <div className="spread">
        {label}
        <Check label={t.onlySome} className="muted" name={`${name}.limited`} checked={isLimited} onValue={setLimited} />
      </div>
      {isLimited && (
        <div className="choices">
          {[...new Set([...choices, ...(allowed ?? [])])].map((choice) => (
            <Check
              key={choice}
              label={names?.[choice] ?? choice}
              name={name}
              value={choice}
              defaultChecked={allowed?.includes(choice)}
            />
          ))}
        </div>
      )}
    </fieldset>
  );
}

export const allowListIn = <T extends string>(form: FormData, name: string): T[] | null =>
  form.has(`${name}.limited`) ? (form.getAll(name) as T[]) : null;
