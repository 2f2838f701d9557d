import type { Usage } from "@onetake/contracts";
import { type ReactNode, useState } from "react";
import { useKeyName, useLive } from "../api.ts";
import { money } from "../format.ts";
import { Card, Field, Loaded, Page } from "../parts/basics.tsx";
import { DayChart } from "../parts/day-chart.tsx";
import { t } from "../words/index.ts";

type Row = Usage["rows"][number];

export function UsagePage(): ReactNode {
  const [range, setRange] = useState<{ from?: string; to?: string }>({});
  const found = useLive<Usage>("usage", range);
  const keyName = useKeyName();
  const ownerOf = ({ tenant, keyId }: { tenant: string; keyId: string | null }): string =>
    keyId ? `${tenant} / ${keyName(keyId)}` : tenant;
  const dates = (["from", "to"] as const).map((end) => (
    <Field key={end} label={t[end]}>
      <input
        type="date"
        value={range[end] ?? found.data?.[end] ?? ""}
        onChange={({ target }) => setRange({ ...range, [end]: target.value })}
      />
    </Field>
  ));
  return (
    <Page title={t.pages.usage} tools={<div className="pair">{dates}</div>}>
      <Loaded from={found}>
        {(usage) => (
          <>
            <div className="card figures">
              <p className="figure">
                {t.charged} <strong>{money(usage.total.charged, usage.currency)}</strong>
              </p>
              <p className="figure">
                {t.reserved} <strong>{money(usage.total.reserved, usage.currency)}</strong>
              </p>
              {usage.total.writtenOff > 0 && (
                <p className="figure">
                  {t.writtenOff} <strong>{money(usage.total.writtenOff, usage.currency)}</strong>
                </p>
              )}
              <p className="figure">
                {t.pages.jobs} <strong>{usage.total.jobs}</strong>
              </p>
            </div>
            <Card title={t.costByDay} hint={usage.timeZone}>
              {usage.rows.length > 0 ? <DayChart usage={usage} /> : <p className="empty">{t.noUsage}</p>}
            </Card>
            {usage.budgets.length > 0 && (
              <Card title={t.budgets}>
                <ul>
                  {usage.budgets.map((entry) => (
                    <BudgetRow
                      key={entry.keyId ?? entry.tenant}
                      owner={ownerOf(entry)}
                      currency={usage.currency}
                      {...entry}
                    />
                  ))}
                </ul>
              </Card>
            )}
            {usage.rows.length > 0 && (
              <div className="columns">
                <Card title={t.byTenant}>
                  <Totals usage={usage} heading={t.tenant} by="tenant" nameOf={({ tenant }) => tenant} />
                </Card>
                <Card title={t.byKey}>
                  <Totals usage={usage} heading={t.key} by="keyId" nameOf={ownerOf} />
                </Card>
              </div>
            )}
          </>
        )}
      </Loaded>
    </Page>
  );
}

function BudgetRow({
  owner,
  currency,
  budget: { period, maxCost, maxJobs },
  used,
}: Usage["budgets"][number] & { owner: string; currency: string }): ReactNode {
  const meter = (value: number, max: number, text: string): ReactNode => (
    <label className="meter">
      <span className="muted">{text}</span>
      <progress value={value} max={max} className={value >= 0.9 * max ? "nearly-spent" : undefined} />
    </label>
  );
  return (
    <li className="row wrapping">
      <div className="grow">
        {owner}
        <p className="muted">{t.periods[period]}</p>
      </div>
      <div className="grow">
        {maxCost !== undefined &&
          meter(used.cost, maxCost, `${money(used.cost, currency)} / ${money(maxCost, currency)}`)}
        {maxJobs !== undefined && meter(used.jobs, maxJobs, `${used.jobs} / ${t.jobCount(maxJobs)}`)}
      </div>
    </li>
  );
}

function Totals({
  usage,
  heading,
  by,
  nameOf,
}: {
  usage: Usage;
  heading: string;
  by: "tenant" | "keyId";
  nameOf: (row: Row) => string;
}): ReactNode {
  const totals = new Map<string, Row>();
  for (const row of usage.rows) {
    const { jobs = 0, charged = 0 } = totals.get(row[by]) ?? {};
    totals.set(row[by], { ...row, jobs: jobs + row.jobs, charged: charged + row.charged });
  }
  return (
    <table>
      <thead>
        <tr>
          <th>{heading}</th>
          <th>{t.pages.jobs}</th>
          <th>{t.charged}</th>
        </tr>
      </thead>
      <tbody>
        {[...totals.values()]
          .sort((a, b) => b.charged - a.charged)
          .map((row) => (
            <tr key={row[by]}>
              <td>{nameOf(row)}</td>
              <td>{row.jobs}</td>
              <td>{money(row.charged, usage.currency)}</td>
            </tr>
          ))}
      </tbody>
    </table>
  );
}
