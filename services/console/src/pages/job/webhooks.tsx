import { type AdminJob, type JobEvent, JobWebhooks } from "@onetake/contracts";
import type { ReactNode } from "react";
import { useLive } from "../../live.ts";
import { ActionButtons } from "../../parts/bulk-actions.tsx";
import { List } from "../../parts/lists.tsx";
import { t } from "../../words/index.ts";
import { Timeline } from "./timeline.tsx";

const TONES = { pending: "Pending", delivered: "Succeeded", given_up: "Failed" };

export function WebhooksCard({ job, events }: { job: AdminJob; events: JobEvent[] }): ReactNode {
  const webhooks = useLive(`admin/jobs/${job.id}/webhooks`, JobWebhooks).data?.webhooks ?? [];
  const button = webhooks.length > 0 && <ActionButtons actions={["redeliver"]} jobs={[job]} />;
  return (
    <List title={t.webhooks} hint={job.webhookHost ?? undefined} tools={button} none={t.noDeliveries}>
      {webhooks.toReversed().map(({ id, type, state }) => (
        <li key={id} aria-label={type ?? id}>
          <div className="row">
            <code className="grow">{type ?? id}</code>
            <span className={`badge ${TONES[state]}`}>{t.webhookStates[state]}</span>
          </div>
          <Timeline events={events.filter(({ webhookId }) => webhookId === id)} />
        </li>
      ))}
    </List>
  );
}
