import { JobCount } from "@onetake/contracts";
import type { ReactNode } from "react";
import { request } from "../../api.ts";
import { useChange, useJobs } from "../../live.ts";
import { Card } from "../../parts/basics.tsx";
import { JobRow } from "../../parts/job-parts.tsx";
import { Alert } from "../../parts/messages.tsx";
import { t } from "../../words/index.ts";

const SHOWN = 10;

export function Undelivered({ count }: { count: number }): ReactNode {
  const { busy, error, run } = useChange();
  const jobs = useJobs({ webhook: "failed" }, SHOWN).data?.jobs ?? [];
  const sendAgain = (
    <button disabled={busy} onClick={() => run(() => request("POST", "webhooks/redeliver", JobCount))}>
      {t.sendAllAgain}
    </button>
  );
  return (
    <Card title={`${t.undelivered} · ${t.jobCount(count)}`} hint={t.undeliveredHint} tools={sendAgain}>
      <Alert error={error} />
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
