import { Usage, UsageGroup } from "@onetake/contracts";
import type { ReactNode } from "react";
import { withQuery } from "../../api.ts";
import { money } from "../../format.ts";
import { useLive } from "../../live.ts";
import { Card, Loading, Page } from "../../parts/basics.tsx";
import { Check } from "../../parts/fields.tsx";
import { Facts } from "../../parts/lists.tsx";
import { toggled, useFilters, useOnceTyped } from "../../view-state.ts";
import { t } from "../../words/index.ts";
import { Budgets } from "./budgets.tsx";
import { DayChart } from "./day-chart.tsx";
import { UsageFilters } from "./filters.tsx";
import { Totals } from "./totals.tsx";

export function UsagePage(): ReactNode {
  const filters = useFilters("usage");
  const { by = "day,key,kind", customer = "", ...chosen } = filters.filter;
  const narrowing = { ...chosen, customer: useOnceTyped(customer) };
  const found = useLive("usage", Usage, { ...narrowing, by: "day" });
  const usage = found.data;
  const groups = by.split(",");
  const toggle = (group: string): void => filters.change({ by: toggled(groups, group).join() });
  const download = (
    <a href={withQuery("../v1/usage.csv", { ...narrowing, by })} download>
      {t.downloadCsv}
    </a>
  );
  return (
    <Page title={t.pages.usage} tools={download}>
      <UsageFilters {...filters} shown={usage} />
      <Loading of={found} />
      {usage && <Figures usage={usage} />}
      {usage && <Budgets usage={usage} />}
      {usage && (
        <Card title={t.costByDay} hint={usage.timeZone}>
          {usage.rows.length > 0 ? <DayChart usage={usage} /> : <p className="empty">{t.noUsage}</p>}
        </Card>
      )}
      {usage?.rows[0] && (
        <Totals query={{ ...narrowing, by }} news={groups.includes("customer") || usage.total}>
          <div className="choices padded">
            {UsageGroup.options.map((group) => (
              <Check
                key={group}
                label={t[group]}
                checked={groups.includes(group)}
                disabled={by === group}
                onChange={() => toggle(group)}
              />
            ))}
          </div>
        </Totals>
      )}
    </Page>
  );
}

function Figures({ usage: { total, currency } }: { usage: Usage }): ReactNode {
  const figures = {
    [t.charged]: money(total.charged, currency),
    [t.reserved]: money(total.reserved, currency),
    [t.saved]: money(total.saved, currency),
    [t.writtenOff]: total.writtenOff > 0 && money(total.writtenOff, currency),
    [t.pages.jobs]: `${total.jobs}`,
  };
  return <Facts className="card figures" of={figures} />;
}
