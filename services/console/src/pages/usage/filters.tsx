import type { Usage } from "@onetake/contracts";
import type { ReactNode } from "react";
import { z } from "zod";
import { useKeyName, useKeys, useTenants } from "../../live.ts";
import { Field, Select } from "../../parts/basics.tsx";
import { language, t } from "../../words/index.ts";

export const Filter = z
  .object({
    from: z.string(),
    to: z.string(),
    tenant: z.string(),
    keyId: z.string(),
    customer: z.string(),
    by: z.string(),
  })
  .partial()
  .catch({});
type Filter = z.infer<typeof Filter>;

const MONTHS_OFFERED = 36;

/** A month that `after` counts on from the one given as 2026-12. */
function monthOf(month: string, after = 0): { id: string; name: string; from: string; to: string } {
  const [year = 0, number = 0] = month.split("-").map(Number);
  const [first, last] = [new Date(Date.UTC(year, number - 1 + after)), new Date(Date.UTC(year, number + after, 0))];
  const [from = "", to = ""] = [first, last].map((day) => day.toISOString().slice(0, 10));
  const name = first.toLocaleDateString(language, { year: "numeric", month: "long", timeZone: "UTC" });
  return { id: from.slice(0, 7), name, from, to };
}

interface Props {
  filter: Filter;
  shown?: Usage;
  onChange: (filter: Filter) => void;
}

export function Filters({ filter, shown, onChange }: Props): ReactNode {
  const [tenants, keyName] = [useTenants(), useKeyName()];
  const keys = useKeys().data?.keys.filter(({ tenant }) => tenant === (filter.tenant || tenant)) ?? [];
  const [from = "", to = ""] = [filter.from ?? shown?.from, filter.to ?? shown?.to];
  const today = new Date().toLocaleDateString("en-CA", { timeZone: shown?.timeZone });
  const months = Array.from({ length: MONTHS_OFFERED }, (_, back) => monthOf(today, -back));
  const chosen = months.find(
    (month) => month.from === from && (month.to === to || (to === today && to.startsWith(month.id))),
  );
  return (
    <search className="filters even">
      <Select
        label={t.month}
        names={Object.fromEntries(months.map(({ id, name }) => [id, name]))}
        value={chosen?.id ?? ""}
        onChange={({ target }) =>
          onChange({ ...filter, from: monthOf(target.value).from, to: monthOf(target.value).to })
        }
      >
        {!chosen && <option value="" />}
      </Select>
      {(["from", "to"] as const).map((end) => (
        <Field key={end} label={t[end]}>
          <input
            type="date"
            value={{ from, to }[end]}
            onChange={({ target }) => onChange({ ...filter, [end]: target.value })}
          />
        </Field>
      ))}
      <Select
        label={t.tenant}
        names={Object.fromEntries(tenants.map(({ name }) => [name, name]))}
        value={filter.tenant ?? ""}
        onChange={({ target }) => onChange({ ...filter, tenant: target.value, keyId: "" })}
      >
        <option value="">{t.all}</option>
      </Select>
      <Select
        label={t.key}
        names={Object.fromEntries(keys.map(({ id, tenant }) => [id, `${keyName(id)} · ${tenant}`]))}
        value={filter.keyId ?? ""}
        onChange={({ target }) => onChange({ ...filter, keyId: target.value })}
      >
        <option value="">{t.all}</option>
      </Select>
      <Field label={t.customer}>
        <input
          value={filter.customer ?? ""}
          onChange={({ target }) => onChange({ ...filter, customer: target.value })}
        />
      </Field>
    </search>
  );
}
