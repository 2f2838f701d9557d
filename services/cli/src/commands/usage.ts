import { SetupError } from "@onetake/config";
import type { UsageQuery } from "@onetake/contracts";
import { usageToCsv } from "@onetake/contracts/csv";
import { connect } from "../remote/connect.ts";
import { formatMoney } from "../remote/money.ts";
import { printJson, printLines, table } from "../remote/report.ts";

type Options = UsageQuery & Partial<Record<"admin" | "json" | "csv", boolean>>;

export async function usage({ admin, json, csv, ...query }: Options): Promise<void> {
  if (json && csv) throw new SetupError("Give --csv or --json, not both.");
  const report = await connect(admin ? "admin" : "caller").usage(query);
  if (json) return printJson(report);
  if (csv) return void process.stdout.write(usageToCsv(report));
  const { from, to, timeZone, currency, rows, total, budgets } = report;
  const money = (amount: number): string => formatMoney(amount, currency);
  const lines = table([
    ["DAY", "KEY", "KIND", "JOBS", "CHARGED", "SAVED", "RESERVED", "WRITTEN OFF", "TENANT"],
    ...rows.map((row) => [
      row.day,
      row.keyName,
      row.kind,
      String(row.jobs),
      money(row.charged),
      money(row.saved),
      money(row.reserved),
      money(row.writtenOff),
      row.tenant,
    ]),
  ]);
  printLines([
    ...lines,
    `From ${from} to ${to} (${timeZone}): ${total.jobs} jobs, ${money(total.charged)} charged, ${money(total.saved)} saved by reuse, ${money(total.reserved)} reserved${total.writtenOff > 0 ? `, ${money(total.writtenOff)} written off` : ""}.`,
    ...budgets.map(({ tenant, keyName, budget: { period, maxCost, maxJobs }, used, left }) => {
      const parts = [
        maxCost !== undefined && `${money(used.cost)} of ${money(maxCost)} (${money(left.cost ?? 0)} left)`,
        maxJobs !== undefined && `${used.jobs} of ${maxJobs} jobs (${left.jobs} left)`,
      ];
      return `Budget of ${keyName ?? `the tenant ${tenant}`} ${period === "day" ? "today" : `this ${period}`}: ${parts.filter(Boolean).join(", ")}.`;
    }),
  ]);
}
