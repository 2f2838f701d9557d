import type { UncertainJobs } from "@onetake/contracts";
import type { ReactNode } from "react";
import { decimalsFor, money } from "../../format.ts";
import { t } from "../../words/index.ts";

export function Causes({ of: { causes, currency } }: { of: UncertainJobs }): ReactNode {
  const decimals = decimalsFor(causes.map(({ atStake }) => atStake));
  return (
    <table>
      <thead>
        <tr>
          <th>{t.cause}</th>
          <th>{t.pages.jobs}</th>
          <th>{t.atStake}</th>
        </tr>
      </thead>
      <tbody>
        {causes.map(({ cause, jobs, atStake }) => (
          <tr key={cause}>
            <td>{t.causes[cause]}</td>
            <td>{jobs}</td>
            <td>{money(atStake, currency, decimals)}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}
