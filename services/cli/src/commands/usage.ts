import type { UsageQuery } from "@onetake/contracts";
import { usageToCsv } from "@onetake/contracts/csv";
import { connect } from "../remote/connect.ts";
import { count, formatMoney, table } from "../remote/format.ts";
import { printJson, printLines } from "../remote/report.ts";

type Options = UsageQuery & Partial<Record<"admin" | "json" | "csv", boolean>>;

export async function usage({ admin, json, csv, ...query }: Options): Promise<void> {
  const report = await connect({ admin }).usage(query);
  if (json) return printJson(report);
  if (csv) return void process.stdout.write(usageToCsv(report));
  const { from, to, timeZone, currency, by, rows, total, budgets } = report;
  const money = (amount: number): string => formatMoney(amount, currency);
  const used = (["characters", "seconds", "pictures"] as const).filter((figure) => total[figure] > 0);
  const lines = table([
    [...by, "jobs", ...used, "charged", "saved", "reserved", "written off", "tenant"].map((name) => name.toUpperCase()),
    ...rows.map((row) => [
      ...by.map((group) => row[group === "key" ? "keyName" : group] ?? "-"),
      ...["jobs" as const, ...used].map((figure) => String(Math.round(row[figure]))),
      ...[row.charged, row.saved, row.reserved, row.writtenOff].map(money),
      row.tenant,
    ]),
  ]);
  printLines([
    ...lines,
    `From ${from} to ${to} (${timeZone}): ${count(total.jobs, "job")}, ${money(total.charged)} charged, ${money(total.saved)} saved by reuse, ${money(total.reserved)} reserved${total.writtenOff > 0 ? `, ${money(total.writtenOff)} written off` : ""}.`,
    ...budgets.map(({ tenant, keyName, customer, budget: { period, maxCost, maxJobs }, used, left }) => {
      const parts = [
        maxCost !== undefined && `${money(used.cost)} of ${money(maxCost)} (${money(left.cost ?? 0)} left)`,
        maxJobs !== undefined && `${used.jobs} of ${maxJobs} jobs (${left.jobs} left)`,
      ];
      return `Budget of ${keyName ?? (customer ? `the customer ${customer}` : `the tenant ${tenant}`)} ${period === "day" ? "today" : `this ${period}`}: ${parts.filter(Boolean).join(", ")}.`;
    }),
  ]);
}
