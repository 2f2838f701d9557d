import { AdminJob, type BulkAction, type JobEvent, JobHistory } from "@onetake/contracts";
import type { ReactNode } from "react";
import { extensionOf, fileAddress } from "../../api.ts";
import { moment, money } from "../../format.ts";
import { useKeyName, useLive } from "../../live.ts";
import { Action } from "../../parts/action.tsx";
import { Card, Loading, Page } from "../../parts/basics.tsx";
import { ActionButtons, mayRetry } from "../../parts/bulk-actions.tsx";
import { LivePlayer, Outputs, Status, Words } from "../../parts/job-parts.tsx";
import { Facts } from "../../parts/lists.tsx";
import { Troubles } from "../../parts/messages.tsx";
import { t } from "../../words/index.ts";
import { openEpisode } from "../studio/episodes.ts";
import { callName, FailedTurns, useCalls } from "./calls.tsx";
import { EvidenceCard } from "./evidence.tsx";
import { Timeline } from "./timeline.tsx";
import { WebhooksCard } from "./webhooks.tsx";

function actionsFor(job: AdminJob, events: JobEvent[]): BulkAction[] {
  const { status, stage, settlesBy, input } = job;
  if (!input) return [];
  if (stage?.startsWith("awaiting_")) return ["reject", "approve"];
  if (status === "Pending") return ["cancel"];
  if (status === "Uncertain") return [...(settlesBy ? (["cancel"] as const) : []), "check", "abandon", "resend"];
  const hasLostAttempt = events.some(({ type }) => type === "resent" || type === "abandoned");
  const actions: BulkAction[] = hasLostAttempt ? ["write_off", "delete"] : ["delete"];
  return mayRetry(job) ? [...actions, "retry"] : actions;
}

const NAME_CHARS = 40;

/** The console makes up its own jobs' requestIds, which mean nothing to anyone. */
const nameOf = ({ tenant, title, requestId }: AdminJob): string =>
  (tenant === "console" && [...title].slice(0, NAME_CHARS).join("").replace(/\s+/g, " ").trim()) || requestId;

export function JobPage({ id }: { id: string }): ReactNode {
  const live = useLive(`admin/jobs/${encodeURIComponent(id)}`, AdminJob);
  return (
    <>
      <Loading of={live} />
      {live.data && <Job job={live.data} />}
    </>
  );
}

function Job({ job }: { job: AdminJob }): ReactNode {
  const { id, stage, error } = job;
  const events = useLive(`jobs/${id}/events`, JobHistory).data?.events ?? [];
  const calls = useCalls(job);
  const troubled = calls.find(({ turn }) => turn !== undefined && turn === error?.turn);
  const heldAt = stage?.startsWith("awaiting_") ? stage : undefined;
  const buttons = <ActionButtons actions={actionsFor(job, events)} primary="approve" jobs={[job]} stage={heldAt} />;
  const status = (
    <span role="status">
      <Status job={job} />
    </span>
  );
  return (
    <Page title={nameOf(job)} tools={buttons}>
      <Troubles job={job} place={troubled && callName(calls, troubled.call)} />
      {job.settlesBy && <p className="notice">{t.settlesBy(moment(job.settlesBy))}</p>}
      <FailedTurns calls={calls} />
      <Card title={t.kinds[job.kind]} tools={status}>
        <div className="stack padded">
          <Words job={job} isFull />
          <LivePlayer job={job} />
          <Outputs job={job} />
          <Downloads job={job} />
          <div className="buttons">
            {job.kind === "dialogue" && job.input && (
              <Action work={() => openEpisode({ jobId: id })}>{t.studio.open}</Action>
            )}
          </div>
          {job.input && (
            <details>
              <summary>{t.request}</summary>
              <pre>{JSON.stringify({ ...job.input, metadata: job.metadata }, null, 2)}</pre>
            </details>
          )}
        </div>
      </Card>
      {job.status !== "Succeeded" && <EvidenceCard job={job} calls={calls} />}
      <div className="columns">
        <Card title={t.details}>
          <Details job={job} />
        </Card>
        <Card title={t.history}>
          <Timeline events={events.filter(({ webhookId }) => !webhookId)} calls={calls} />
        </Card>
      </div>
      {job.webhookHost && <WebhooksCard job={job} events={events} />}
    </Page>
  );
}

/** Several files of one type are numbered. */
function Downloads({ job }: { job: AdminJob }): ReactNode {
  const { outputs } = job;
  return outputs.map((output) => {
    const alike = outputs.filter(({ mediaType }) => mediaType === output.mediaType);
    const name = nameOf(job) + (alike.length > 1 ? `-${alike.indexOf(output) + 1}` : "") + extensionOf(output);
    return (
      <a key={output.url} className="muted" href={fileAddress(output)} download={name}>
        {t.download} · {output.mediaType} · {Math.ceil(output.bytes / 1000)} kB
      </a>
    );
  });
}

function Details({ job }: { job: AdminJob }): ReactNode {
  const keyName = useKeyName();
  const { cost, progress } = job;
  const sum = (amount: number): string => money(amount, cost.currency);
  const facts = {
    [t.charged]: sum(cost.charged),
    [t.saved]: cost.saved > 0 && sum(cost.saved),
    [t.writtenOff]: job.writtenOff > 0 && sum(job.writtenOff),
    [t.atStake]: job.status === "Uncertain" && sum(job.inDoubt),
    [t.estimated]: sum(cost.estimated),
    [t.progress]: `${progress.done} / ${progress.total}`,
    [t.queuePosition]: job.queuePosition,
    [t.tenant]: job.tenant,
    [t.customer]: job.customer,
    [t.project]: job.project,
    [t.key]: keyName(job.keyId),
    [t.pages.providers]: job.providers.join(", "),
    [t.created]: moment(job.createdAt),
    [t.runAt]: job.runAt && moment(job.runAt),
    [t.finished]: job.finishedAt ? moment(job.finishedAt) : "–",
    ID: job.id,
    requestId: nameOf(job) !== job.requestId && job.requestId,
  };
  return <Facts className="padded" of={facts} />;
}
