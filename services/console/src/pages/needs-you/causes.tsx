import type { UncertainJobs } from "@onetake/contracts";
import type { ReactNode } from "react";
import { decimalsFor, money } from "../../format.ts";
import { type Column, Table } from "../../parts/lists.tsx";
import { t } from "../../words/index.ts";

export function Causes({ of: { causes, currency } }: { of: UncertainJobs }): ReactNode {
  const decimals = decimalsFor(causes.map(({ atStake }) => atStake));
  const columns: Column<UncertainJobs["causes"][number]>[] = [
    [t.cause, ({ cause }) => t.causes[cause]],
    [t.pages.jobs, ({ jobs }) => jobs],
    [t.atStake, ({ atStake }) => money(atStake, currency, decimals)],
  ];
  return <Table columns={columns} items={causes} />;
}
