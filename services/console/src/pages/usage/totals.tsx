import type { Usage } from "@onetake/contracts";
import type { ReactNode } from "react";
import { decimalsFor, money, shortDay } from "../../format.ts";
import { Card } from "../../parts/basics.tsx";
import { t } from "../../words/index.ts";

type Row = Usage["rows"][number];

/** Two keys may have one name, so rows are told apart by `id`. */
const HEADINGS: Record<"day" | "tenant" | "key", { id: keyof Row; text: (row: Row) => string }> = {
  day: { id: "day", text: ({ day }) => shortDay(day) },
  tenant: { id: "tenant", text: ({ tenant }) => tenant },
  key: { id: "keyId", text: ({ keyName }) => keyName },
};

interface Props {
  title: string;
  usage: Usage;
  by: (keyof typeof HEADINGS)[];
}

/** The newest day comes first, and within it the most money. */
export function Totals({ title, usage, by }: Props): ReactNode {
  const totals = new Map<string, Row>();
  for (const row of usage.rows) {
    const id = JSON.stringify(by.map((heading) => row[HEADINGS[heading].id]));
    const { jobs = 0, charged = 0, saved = 0 } = totals.get(id) ?? {};
    totals.set(id, { ...row, jobs: jobs + row.jobs, charged: charged + row.charged, saved: saved + row.saved });
  }
  const rows = [...totals].sort(
    ([, a], [, b]) => (by.includes("day") ? b.day.localeCompare(a.day) : 0) || b.charged - a.charged,
  );
  const decimals = decimalsFor(rows.flatMap(([, { charged, saved }]) => [charged, saved]));
  const hasSavings = rows.some(([, { saved }]) => saved > 0);
  return (
    <Card title={title}>
      <div className="scrolling">
        <table>
          <thead>
            <tr>
              {by.map((heading) => (
                <th key={heading} className="name">
                  {t[heading]}
                </th>
              ))}
              <th>{t.pages.jobs}</th>
              <th>{t.charged}</th>
              {hasSavings && <th className="wide-only">{t.saved}</th>}
            </tr>
          </thead>
          <tbody>
            {rows.map(([id, row]) => (
              <tr key={id}>
                {by.map((heading) => (
                  <td key={heading} className={`name ${heading}`}>
                    {HEADINGS[heading].text(row)}
                  </td>
                ))}
                <td>{row.jobs}</td>
                <td>{money(row.charged, usage.currency, decimals)}</td>
                {hasSavings && <td className="wide-only">{money(row.saved, usage.currency, decimals)}</td>}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
    </Card>
  );
}
