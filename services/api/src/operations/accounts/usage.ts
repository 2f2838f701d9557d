import { fromMicros, JobKind, Problem, toMicros, type Usage, UsageGroup, type UsageQuery } from "@onetake/contracts";
import { countDays, type Figures, type OwnedBudget, startOf, type UsageRow } from "@onetake/ledger";
import type { z } from "zod";
import type { ApiContext } from "../../context/index.ts";
import type { Principal } from "../jobs/actions.ts";
import { tenantSeenBy } from "./tenants.ts";

const MAX_DAYS = 366;

/** What these rows come to, as callers see it. */
function sumOf(rows: Pick<UsageRow, "figures">[]): Usage["total"] {
  const sum = (figure: keyof Figures): number => rows.reduce((total, { figures }) => total + figures[figure], 0);
  return {
    jobs: sum("jobs"),
    characters: sum("characters"),
    seconds: sum("milliseconds") / 1_000,
    pictures: sum("pictures"),
    charged: fromMicros(sum("charged")),
    reserved: fromMicros(sum("reserved")),
    writtenOff: fromMicros(sum("writtenOff")),
    saved: fromMicros(sum("saved")),
  };
}

async function describeBudget(
  { ledger }: ApiContext,
  tenant: string,
  owned: OwnedBudget,
  keyName?: string,
): Promise<Usage["budgets"][number]> {
  const { cost, jobs } = await ledger.usage.used(tenant, owned);
  const { keyId = null, customer, budget } = owned;
  return {
    ...{ tenant, keyId, keyName: keyName ?? null, customer, budget },
    used: { cost: fromMicros(cost), jobs },
    left: {
      cost: budget.maxCost && fromMicros(Math.max(toMicros(budget.maxCost) - cost, 0)),
      jobs: budget.maxJobs && Math.max(budget.maxJobs - jobs, 0),
    },
  };
}

export async function reportUsage(
  context: ApiContext,
  principal: Principal,
  query: z.output<typeof UsageQuery>,
): Promise<Usage> {
  const { ledger, access, catalogue } = context;
  const { to = ledger.usage.today(), from = startOf("month", to), keyId, customer } = query;
  if (from > to || countDays(from, to) > MAX_DAYS)
    throw Problem.ofField("from", `must be within the ${MAX_DAYS} days up to ${to}`);
  const only = tenantSeenBy(principal, query.tenant, "usage");
  const by = UsageGroup.options.filter((group) => query.by.includes(group));
  const allKeys = await access.keys.list();
  const keys = (principal === "admin" ? allKeys : [principal]).filter(
    ({ id, revokedAt }) => !revokedAt && (keyId ?? id) === id,
  );
  const names = new Map(allKeys.map(({ id, name }) => [id, name]));

  const rows: (UsageRow & { tenant: string; keyName?: string; order: string })[] = [];
  const budgets: Usage["budgets"] = [];
  for (const tenant of only ? [only] : await access.tenants()) {
    const own = await ledger.usage.rows(tenant, { from, to, keyId, customer }, by);
    for (const { labels, figures } of own) {
      const keyName = labels.key && (names.get(labels.key) ?? labels.key);
      rows.push({
        labels,
        figures,
        tenant,
        keyName,
        order: [
          labels.day,
          tenant,
          keyName,
          labels.key,
          JobKind.options.indexOf(labels.kind as JobKind),
          ...Object.values(labels),
        ].join("\t"),
      });
    }
    const { budget, customerBudget } = await access.controls.tenantSettings(tenant);
    const theirs =
      customer &&
      (only ?? own.length > 0) &&
      ((await access.controls.customerSettings(tenant, customer)).budget ?? customerBudget);
    const owned: OwnedBudget[] = [
      ...(theirs ? [{ customer, budget: theirs }] : []),
      ...(budget ? [{ budget }] : []),
      ...keys.flatMap((key) => (key.tenant === tenant && key.budget ? { keyId: key.id, budget: key.budget } : [])),
    ];
    const described = await Promise.all(
      owned.map((each) => describeBudget(context, tenant, each, names.get(each.keyId ?? ""))),
    );
    const whole = described.find((each) => !each.keyId && !each.customer)?.left;
    const least = (own?: number, tenants = Infinity): number | undefined => own && Math.min(own, tenants);
    for (const each of described)
      budgets.push({
        ...each,
        spendable: { cost: least(each.left.cost, whole?.cost), jobs: least(each.left.jobs, whole?.jobs) },
      });
  }
  const orNull = (label?: string): string | null | undefined => (label === "" ? null : label);
  return {
    ...{ currency: catalogue.currency, timeZone: catalogue.timeZone, from, to, by },
    total: sumOf(rows),
    rows: rows
      .sort((a, b) => (a.order < b.order ? -1 : 1))
      .map(({ tenant, keyName, labels, figures }) => ({
        day: labels.day,
        tenant,
        keyId: labels.key,
        keyName,
        kind: labels.kind as JobKind | undefined,
        customer: orNull(labels.customer),
        provider: orNull(labels.provider),
        voice: orNull(labels.voice),
        ...sumOf([{ figures }]),
      })),
    budgets,
  };
}
