import { JobCount } from "@onetake/contracts";
import type { ReactNode } from "react";
import { request } from "../../api.ts";
import { useJobs } from "../../live.ts";
import { Action } from "../../parts/action.tsx";
import { Card } from "../../parts/basics.tsx";
import { JobRow } from "../../parts/job-parts.tsx";
import { t } from "../../words/index.ts";

const SHOWN = 10;

export function Undelivered({ count }: { count: number }): ReactNode {
  const jobs = useJobs({ webhook: "failed" }, SHOWN).data?.jobs ?? [];
  const sendAgain = <Action work={() => request("POST", "webhooks/redeliver", JobCount)}>{t.sendAllAgain}</Action>;
  return (
    <Card title={`${t.undelivered} · ${t.jobCount(count)}`} hint={t.undeliveredHint} tools={sendAgain}>
      <ul>
        {jobs.map((job) => (
          <JobRow
            key={job.id}
            job={job}
            decimals={2}
            badge={<span className="badge wide-only">{job.webhookHost}</span>}
          />
        ))}
      </ul>
    </Card>
  );
}
