import { fromMicros, Problem, toMicros, type Usage, type UsageQuery } from "@onetake/contracts";
import { countDays, type OwnedBudget, startOf, type UsageRow } from "@onetake/ledger";
import type { ApiContext } from "./context.ts";
import type { Principal } from "./job-actions.ts";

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
  const allKeys = await access.keys.list();
  const keys = principal === "admin" ? allKeys : [principal];
  const names = new Map(allKeys.map(({ id, name }) => [id, name]));
  const isWanted = (keyId: string): boolean => (query.keyId ?? keyId) === keyId;

  const rows: UsageRow[] = [];
  const budgets: Usage["budgets"] = [];
  for (const tenant of only ? [only] : await context.access.tenants()) {
    rows.push(...(await ledger.usage.rows(tenant, from, to)).filter(({ keyId }) => isWanted(keyId)));
    const own = await access.controls.tenantBudget(tenant);
    const owned: OwnedBudget[] = [
      ...(own ? [{ budget: own }] : []),
      ...keys.flatMap((key) =>
        key.tenant === tenant && key.budget && !key.revokedAt && isWanted(key.id)
          ? { keyId: key.id, budget: key.budget }
          : [],
      ),
    ];
    for (const each of owned) {
      const { cost, jobs } = await ledger.usage.used(tenant, each);
      const { keyId = null, budget } = each;
      budgets.push({
        tenant,
        keyId,
        keyName: names.get(keyId ?? "") ?? null,
        budget,
        used: { cost: fromMicros(cost), jobs },
        left: {
          cost: budget.maxCost && fromMicros(Math.max(toMicros(budget.maxCost) - cost, 0)),
          jobs: budget.maxJobs && Math.max(budget.maxJobs - jobs, 0),
        },
      });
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
      saved: fromMicros(sum("saved")),
    },
    rows: rows
      .map((row) => ({
        ...row,
        keyName: names.get(row.keyId) ?? row.keyId,
        charged: fromMicros(row.charged),
        reserved: fromMicros(row.reserved),
        writtenOff: fromMicros(row.writtenOff),
        saved: fromMicros(row.saved),
      }))
      .sort(
        (a, b) => a.day.localeCompare(b.day) || a.tenant.localeCompare(b.tenant) || a.keyName.localeCompare(b.keyName),
      ),
    budgets,
  };
}
