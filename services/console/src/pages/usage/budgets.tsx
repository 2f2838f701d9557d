import type { Usage } from "@onetake/contracts";
import type { ReactNode } from "react";
import { dotted, money } from "../../format.ts";
import { Meter } from "../../parts/basics.tsx";
import { List, Row } from "../../parts/lists.tsx";
import { t } from "../../words/index.ts";

export function Budgets({ usage: { budgets, currency } }: { usage: Usage }): ReactNode {
  return (
    <List title={t.budgets}>
      {budgets.map((each) => (
        <BudgetRow key={dotted(each.tenant, each.keyId, each.customer)} of={each} currency={currency} />
      ))}
    </List>
  );
}

function BudgetRow({ of, currency }: { of: Usage["budgets"][number]; currency: string }): ReactNode {
  const { tenant, keyName, customer, budget, used, left, spendable = left } = of;
  const owner = [tenant, keyName ?? customer].filter(Boolean).join(" / ");
  const hasLess = spendable.cost !== left.cost || spendable.jobs !== left.jobs;
  const meter = (figure: "cost" | "jobs", max: number | undefined, textOf: (amount: number) => string): ReactNode =>
    max !== undefined && (
      <Meter value={used[figure]} max={max} isHigh={used[figure] >= 0.9 * max}>
        <span className="muted">{`${textOf(used[figure])} / ${textOf(max)}`}</span>{" "}
        {t.left(textOf(spendable[figure] ?? 0))}
      </Meter>
    );
  return (
    <Row className="wrapping" title={owner} note={dotted(t.periods[budget.period], hasLess && t.tenantHasLess)}>
      <div className="grow">
        {meter("cost", budget.maxCost, (amount) => money(amount, currency))}
        {meter("jobs", budget.maxJobs, t.jobCount)}
      </div>
    </Row>
  );
}
