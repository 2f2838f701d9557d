import { Usage } from "@onetake/contracts";
import type { ReactNode } from "react";
import { withQuery } from "../../api.ts";
import { money } from "../../format.ts";
import { useLive } from "../../live.ts";
import { Card, Loaded, Page } from "../../parts/basics.tsx";
import { useFilters } from "../../view-state.ts";
import { t } from "../../words/index.ts";
import { Budgets } from "./budgets.tsx";
import { DayChart } from "./day-chart.tsx";
import { Filter, Filters } from "./filters.tsx";
import { Totals } from "./totals.tsx";

export function UsagePage(): ReactNode {
  const [filter, setFilter] = useFilters("usage", Filter);
  const found = useLive("usage", Usage, filter);
  const download = (
    <a href={withQuery("../v1/usage.csv", filter)} download>
      {t.downloadCsv}
    </a>
  );
  return (
    <Page title={t.pages.usage} tools={download}>
      <Filters filter={filter} shown={found.data} onChange={setFilter} />
      <Loaded from={found}>
        {(usage) => (
          <>
            <Figures usage={usage} />
            {usage.budgets.length > 0 && <Budgets usage={usage} />}
            <Card title={t.costByDay} hint={usage.timeZone}>
              {usage.rows.length > 0 ? <DayChart usage={usage} /> : <p className="empty">{t.noUsage}</p>}
            </Card>
            {usage.rows.length > 0 && (
              <>
                <div className="columns">
                  <Totals title={t.byTenant} usage={usage} by={["tenant"]} />
                  <Totals title={t.byKey} usage={usage} by={["tenant", "key"]} />
                </div>
                <Totals title={t.byDay} usage={usage} by={["day", "tenant", "key"]} />
              </>
            )}
          </>
        )}
      </Loaded>
    </Page>
  );
}

function Figures({ usage: { total, currency } }: { usage: Usage }): ReactNode {
  const figures = [
    [t.charged, money(total.charged, currency)],
    [t.reserved, money(total.reserved, currency)],
    [t.saved, money(total.saved, currency)],
    ...(total.writtenOff > 0 ? [[t.writtenOff, money(total.writtenOff, currency)]] : []),
    [t.pages.jobs, `${total.jobs}`],
  ];
  return (
    <div className="card figures">
      {figures.map(([name, figure]) => (
        <p key={name} className="figure">
          {name} <strong>{figure}</strong>
        </p>
      ))}
    </div>
  );
}
