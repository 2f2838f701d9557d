import { fromMicros, Problem, type Usage, type UsageQuery } from "@onetake/contracts";
import { countDays, type OwnedBudget, startOf, type UsageRow } from "@onetake/ledger";
import type { ApiContext } from "./context.ts";
import type { Principal } from "./job-actions.ts";
import { listTenants } from "./tenants.ts";

const MAX_DAYS = 366;

export async function reportUsage(context: ApiContext, principal: Principal, query: UsageQuery): Promise<Usage> {
  const { ledger, access, catalogue } = context;
  const { to = ledger.usage.today(), from = startOf("month", to) } = query;
  if (from > to || countDays(from, to) > MAX_DAYS)
    throw Problem.ofField("from", `must be within the ${MAX_DAYS} days up to ${to}`);
  if (principal !== "admin" && (query.tenant ?? principal.tenant) !== principal.tenant) {
    throw new Problem("forbidden", "A caller key sees only its own tenant's usage.");
  }
  const only = principal === "admin" ? query.tenant : principal.tenant;
  const keys = principal === "admin" ? await access.keys.list() : [principal];

  const rows: UsageRow[] = [];
  const budgets: Usage["budgets"] = [];
  for (const tenant of only ? [only] : await listTenants(context)) {
    rows.push(...(await ledger.usage.rows(tenant, from, to)));
    const own = await access.controls.tenantBudget(tenant);
    const owned: OwnedBudget[] = [
      ...(own ? [{ budget: own }] : []),
      ...keys.flatMap((key) =>
        key.tenant === tenant && key.budget && !key.revokedAt ? { keyId: key.id, budget: key.budget } : [],
      ),
    ];
    for (const each of owned) {
      const { cost, jobs } = await ledger.usage.used(tenant, each);
      budgets.push({ tenant, keyId: each.keyId ?? null, budget: each.budget, used: { cost: fromMicros(cost), jobs } });
    }
  }
  const sum = (figure: keyof Usage["total"]): number => rows.reduce((total, row) => total + row[figure], 0);
  return {
    currency: catalogue.currency,
    timeZone: catalogue.timeZone,
    from,
    to,
    total: {
      jobs: sum("jobs"),
      charged: fromMicros(sum("charged")),
      reserved: fromMicros(sum("reserved")),
      writtenOff: fromMicros(sum("writtenOff")),
    },
    rows: rows
      .map((row) => ({
        ...row,
        charged: fromMicros(row.charged),
        reserved: fromMicros(row.reserved),
        writtenOff: fromMicros(row.writtenOff),
      }))
      .sort((a, b) => a.day.localeCompare(b.day)),
    budgets,
  };
}
