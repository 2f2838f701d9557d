import { AdminJob, type BulkAction, type JobEvent, JobHistory } from "@onetake/contracts";
import type { ReactNode } from "react";
import { extensionOf, fileAddress } from "../../api.ts";
import { moment, money } from "../../format.ts";
import { useKeyName, useLive } from "../../live.ts";
import { Action } from "../../parts/action.tsx";
import { Card, Loaded, Page } from "../../parts/basics.tsx";
import { ActionButtons, mayRetry } from "../../parts/bulk-actions.tsx";
import { LivePlayer, Outputs, Status, Words } from "../../parts/job-parts.tsx";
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
  return <Loaded from={useLive(`admin/jobs/${encodeURIComponent(id)}`, AdminJob)}>{(job) => <Job job={job} />}</Loaded>;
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
  const facts = [
    [t.charged, money(job.cost.charged, job.cost.currency)],
    ...(job.cost.saved > 0 ? [[t.saved, money(job.cost.saved, job.cost.currency)]] : []),
    ...(job.writtenOff > 0 ? [[t.writtenOff, money(job.writtenOff, job.cost.currency)]] : []),
    ...(job.status === "Uncertain" ? [[t.atStake, money(job.inDoubt, job.cost.currency)]] : []),
    [t.estimated, money(job.cost.estimated, job.cost.currency)],
    [t.progress, `${job.progress.done} / ${job.progress.total}`],
    ...(job.queuePosition ? [[t.queuePosition, `${job.queuePosition}`]] : []),
    [t.tenant, job.tenant],
    ...(job.customer ? [[t.customer, job.customer]] : []),
    ...(job.project ? [[t.project, job.project]] : []),
    [t.key, keyName(job.keyId)],
    [t.pages.providers, job.providers.join(", ")],
    [t.created, moment(job.createdAt)],
    ...(job.runAt ? [[t.runAt, moment(job.runAt)]] : []),
    [t.finished, job.finishedAt ? moment(job.finishedAt) : "–"],
    ["ID", job.id],
    ...(nameOf(job) === job.requestId ? [] : [["requestId", job.requestId]]),
  ];
  return (
    <dl className="padded">
      {facts.map(([name, value]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}
