import { Usage } from "@onetake/contracts";
import { connect } from "../remote/connect.ts";
import { formatMoney } from "../remote/money.ts";
import { printJson, printLines, table } from "../remote/report.ts";

export async function usage({
  admin,
  json,
  ...range
}: {
  from?: string;
  to?: string;
  admin?: boolean;
  json?: boolean;
}): Promise<void> {
  const report = await connect(admin ? "admin" : "caller").request(
    "GET",
    `/v1/usage?${new URLSearchParams(range).toString()}`,
    Usage,
  );
  if (json) return printJson(report);
  const { from, to, timeZone, currency, rows, total, budgets } = report;
  const money = (amount: number): string => formatMoney(amount, currency);
  const lines = table([
    ["DAY", "KEY", "KIND", "JOBS", "CHARGED", "RESERVED", "WRITTEN OFF", "TENANT"],
    ...rows.map((row) => [
      row.day,
      row.keyId,
      row.kind,
      String(row.jobs),
      money(row.charged),
      money(row.reserved),
      money(row.writtenOff),
      row.tenant,
    ]),
  ]);
  printLines([
    ...lines,
    `From ${from} to ${to} (${timeZone}): ${total.jobs} jobs, ${money(total.charged)} charged, ${money(total.reserved)} reserved${total.writtenOff > 0 ? `, ${money(total.writtenOff)} written off` : ""}.`,
    ...budgets.map(({ tenant, keyId, budget: { period, maxCost, maxJobs }, used }) => {
      const parts = [
        maxCost !== undefined && `${money(used.cost)} of ${money(maxCost)}`,
        maxJobs !== undefined && `${used.jobs} of ${maxJobs} jobs`,
      ];
      return `Budget of ${keyId ?? `the tenant ${tenant}`} ${period === "day" ? "today" : `this ${period}`}: ${parts.filter(Boolean).join(", ")}.`;
    }),
  ]);
}
