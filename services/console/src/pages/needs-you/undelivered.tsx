import { JobCount } from "@onetake/contracts";
import type { ReactNode } from "react";
import { request } from "../../api.ts";
import { dotted } from "../../format.ts";
import { useJobs } from "../../live.ts";
import { Action } from "../../parts/action.tsx";
import { JobRows } from "../../parts/job-rows.tsx";
import { List } from "../../parts/lists.tsx";
import { t } from "../../words/index.ts";

const SHOWN = 10;

export function Undelivered({ count }: { count: number }): ReactNode {
  const jobs = useJobs({ webhook: "failed" }, SHOWN).data?.jobs ?? [];
  const sendAgain = <Action work={() => request("POST", "webhooks/redeliver", JobCount)}>{t.sendAllAgain}</Action>;
  return (
    <List title={dotted(t.undelivered, t.jobCount(count))} hint={t.undeliveredHint} tools={sendAgain}>
      <JobRows jobs={jobs} badge={({ webhookHost }) => <span className="badge wide-only">{webhookHost}</span>} />
    </List>
  );
}
