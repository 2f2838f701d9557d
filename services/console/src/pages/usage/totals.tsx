import { Usage, type UsageGroup } from "@onetake/contracts";
import type { ReactNode } from "react";
import useSWR from "swr";
import { type Query, request, withQuery } from "../../api.ts";
import { decimalsFor, money, shortDay } from "../../format.ts";
import { useKeyName } from "../../live.ts";
import { Card, Loaded } from "../../parts/basics.tsx";
import { language, t } from "../../words/index.ts";

type Row = Usage["rows"][number];

const ROWS_SHOWN = 200;

function textOf(row: Row, group: UsageGroup, keyName: (id: string) => string): string {
  if (group === "key") return keyName(row.keyId ?? "");
  if (group === "day") return shortDay(row.day ?? "");
  return (group === "kind" ? row.kind && t.kinds[row.kind] : row[group]) ?? "–";
}

/** A bill by customer may be long, so it is read again only when `news` changes. The newest day comes first, and within it the most money. */
export function Totals({ query, news, children }: { query: Query; news: unknown; children: ReactNode }): ReactNode {
  const path = withQuery("usage", query);
  const found = useSWR<Usage, Error>([path, news], () => request("GET", path, Usage), { keepPreviousData: true });
  return (
    <Card title={t.bill}>
      {children}
      <Loaded from={found}>{(usage) => <Table usage={usage} />}</Loaded>
    </Card>
  );
}

function Table({ usage: { by, rows: all, total, currency } }: { usage: Usage }): ReactNode {
  const keyName = useKeyName();
  const rows = all.toSorted((a, b) => b.day?.localeCompare(a.day ?? "") || b.charged - a.charged).slice(0, ROWS_SHOWN);
  const counts = (["characters", "seconds", "pictures"] as const).filter((figure) => total[figure] > 0);
  const sums = (["charged", "saved", "reserved", "writtenOff"] as const).filter(
    (figure, at) => at === 0 || total[figure] > 0,
  );
  const decimals = decimalsFor(rows.flatMap((row) => sums.map((figure) => row[figure])));
  const classOf = (figure: string): string => (figure === "charged" ? "pinned" : "wide-only");
  return (
    <div className="scrolling">
      <table>
        <thead>
          <tr>
            {["tenant" as const, ...by].map((group) => (
              <th key={group} className="name">
                {t[group]}
              </th>
            ))}
            <th>{t.pages.jobs}</th>
            {[...counts, ...sums].map((figure) => (
              <th key={figure} className={classOf(figure)}>
                {t[figure]}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row, at) => (
            <tr key={at}>
              <td className="name">{row.tenant}</td>
              {by.map((group) => (
                <td key={group} className={`name ${group}`}>
                  {textOf(row, group, keyName)}
                </td>
              ))}
              <td>{row.jobs}</td>
              {counts.map((figure) => (
                <td key={figure} className="wide-only">
                  {Math.round(row[figure]).toLocaleString(language)}
                </td>
              ))}
              {sums.map((figure) => (
                <td key={figure} className={classOf(figure)}>
                  {money(row[figure], currency, decimals)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      {all.length > rows.length && <p className="muted padded">{t.moreInCsv(all.length - rows.length)}</p>}
    </div>
  );
}
