import type { Usage } from "@onetake/contracts";
import type { ReactNode } from "react";
import { money } from "../../format.ts";
import { Card } from "../../parts/basics.tsx";
import { t } from "../../words/index.ts";

function Meter({ value, max, used, left }: { value: number; max: number; used: string; left: string }): ReactNode {
  return (
    <label className="meter">
      <span className="spread">
        <span className="muted">{used}</span> {t.left(left)}
      </span>
      <progress value={value} max={max} className={value >= 0.9 * max ? "nearly-spent" : undefined} />
    </label>
  );
}

export function Budgets({ usage: { budgets, currency } }: { usage: Usage }): ReactNode {
  return (
    <Card title={t.budgets}>
      <ul>
        {budgets.map(
          ({
            tenant,
            keyId,
            keyName,
            customer,
            budget: { period, maxCost, maxJobs },
            used,
            left,
            spendable = left,
          }) => (
            <li key={[tenant, keyId, customer].join()} className="row wrapping">
              <div className="grow">
                {[tenant, keyName ?? customer].filter(Boolean).join(" / ")}
                <p className="muted">{t.periods[period]}</p>
                {(spendable.cost !== left.cost || spendable.jobs !== left.jobs) && (
                  <p className="muted">{t.tenantHasLess}</p>
                )}
              </div>
              <div className="grow">
                {maxCost !== undefined && (
                  <Meter
                    value={used.cost}
                    max={maxCost}
                    used={`${money(used.cost, currency)} / ${money(maxCost, currency)}`}
                    left={money(spendable.cost ?? 0, currency)}
                  />
                )}
                {maxJobs !== undefined && (
                  <Meter
                    value={used.jobs}
                    max={maxJobs}
                    used={`${used.jobs} / ${t.jobCount(maxJobs)}`}
                    left={t.jobCount(spendable.jobs ?? 0)}
                  />
                )}
              </div>
            </li>
          ),
        )}
      </ul>
    </Card>
  );
}
