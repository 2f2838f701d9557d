import type { Usage } from "@onetake/contracts";
import type { ReactNode } from "react";
import { named } from "../../format.ts";
import { useKeyName, useKeys, useTenants } from "../../live.ts";
import { Input, Select } from "../../parts/fields.tsx";
import type { Filters } from "../../view-state.ts";
import { language, t } from "../../words/index.ts";

const MONTHS_OFFERED = 36;

/** A month that `after` counts on from the one given as 2026-12. */
function monthOf(month: string, after = 0): { id: string; name: string; from: string; to: string } {
  const [year = 0, number = 0] = month.split("-").map(Number);
  const [first, last] = [new Date(Date.UTC(year, number - 1 + after)), new Date(Date.UTC(year, number + after, 0))];
  const [from = "", to = ""] = [first, last].map((day) => day.toISOString().slice(0, 10));
  const name = first.toLocaleDateString(language, { year: "numeric", month: "long", timeZone: "UTC" });
  return { id: from.slice(0, 7), name, from, to };
}

export function UsageFilters({ filter, change, bind, shown }: Filters & { shown?: Usage }): ReactNode {
  const [tenants, keyName] = [useTenants(), useKeyName()];
  const keys = useKeys().data?.keys.filter(({ tenant }) => tenant === (filter.tenant || tenant)) ?? [];
  const [from = "", to = ""] = [filter.from ?? shown?.from, filter.to ?? shown?.to];
  const today = new Date().toLocaleDateString("en-CA", { timeZone: shown?.timeZone });
  const months = Array.from({ length: MONTHS_OFFERED }, (_, back) => monthOf(today, -back));
  const chosen = months.find(
    (month) => month.from === from && (month.to === to || (to === today && to.startsWith(month.id))),
  );
  const monthNames = Object.fromEntries(months.map(({ id, name }) => [id, name]));
  const keyNames = Object.fromEntries(keys.map(({ id, tenant }) => [id, `${keyName(id)} · ${tenant}`]));
  return (
    <search className="filters even">
      <Select
        label={t.month}
        names={monthNames}
        blank={chosen ? undefined : ""}
        value={chosen?.id ?? ""}
        onValue={(id) => change({ from: monthOf(id).from, to: monthOf(id).to })}
      />
      <Input label={t.from} type="date" {...bind("from")} value={from} />
      <Input label={t.to} type="date" {...bind("to")} value={to} />
      <Select label={t.tenant} names={named(tenants)} blank={t.all} {...bind("tenant", { keyId: "" })} />
      <Select label={t.key} names={keyNames} blank={t.all} {...bind("keyId")} />
      <Input label={t.customer} {...bind("customer")} />
    </search>
  );
}
