import { Usage, type UsageGroup } from "@onetake/contracts";
import type { ReactNode } from "react";
import useSWR from "swr";
import { type Query, request, withQuery } from "../../api.ts";
import { decimalsFor, money, shortDay } from "../../format.ts";
import { useKeyName } from "../../live.ts";
import { Card, Loading } from "../../parts/basics.tsx";
import { type Column, Table } from "../../parts/lists.tsx";
import { language, t } from "../../words/index.ts";

type Item = Usage["rows"][number];
type BillColumn = Column<Item>;

const ROWS_SHOWN = 200;

function textOf(row: Item, group: UsageGroup, keyName: (id: string) => string): string {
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
      <Loading of={found} />
      {found.data && <Bill usage={found.data} />}
    </Card>
  );
}

function Bill({ usage: { by, rows: all, total, currency } }: { usage: Usage }): ReactNode {
  const keyName = useKeyName();
  const rows = all.toSorted((a, b) => b.day?.localeCompare(a.day ?? "") || b.charged - a.charged).slice(0, ROWS_SHOWN);
  const counts = (["characters", "seconds", "pictures"] as const).filter((figure) => total[figure] > 0);
  const sums = (["charged", "saved", "reserved", "writtenOff"] as const).filter(
    (figure, at) => at === 0 || total[figure] > 0,
  );
  const decimals = decimalsFor(rows.flatMap((row) => sums.map((figure) => row[figure])));
  const classOf = (figure: string): string => (figure === "charged" ? "pinned" : "wide-only");
  const columns: BillColumn[] = [
    [t.tenant, (row) => row.tenant, "name"],
    ...by.map((group): BillColumn => [t[group], (row) => textOf(row, group, keyName), `name ${group}`]),
    [t.pages.jobs, (row) => row.jobs],
    ...counts.map((count): BillColumn => [
      t[count],
      (row) => Math.round(row[count]).toLocaleString(language),
      classOf(count),
    ]),
    ...sums.map((sum): BillColumn => [t[sum], (row) => money(row[sum], currency, decimals), classOf(sum)]),
  ];
  return (
    <div className="scrolling">
      <Table columns={columns} items={rows} />
      {all.length > rows.length && <p className="muted padded">{t.moreInCsv(all.length - rows.length)}</p>}
    </div>
  );
}
