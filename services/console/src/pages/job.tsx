import type { AdminJob, BulkAction, BulkRequest, JobEvent } from "@onetake/contracts";
import { type ReactNode, useState } from "react";
import { fileAddress, useKeyName, useLive } from "../api.ts";
import { moment, money, wordsOf } from "../format.ts";
import { Card, Loaded, Page } from "../parts/basics.tsx";
import { ActionButtons, ActionDialog } from "../parts/bulk-actions.tsx";
import { EvidenceCard } from "../parts/doubts.tsx";
import { LivePlayer, Outputs, Status } from "../parts/job-parts.tsx";
import { t } from "../words/index.ts";

function actionsFor({ status, stage, nextAction, settlesBy, input }: AdminJob, events: JobEvent[]): BulkAction[] {
  if (!input) return [];
  if (stage?.startsWith("awaiting_")) return ["reject", "approve"];
  if (status === "Pending") return ["cancel"];
  if (status === "Uncertain") return [...(settlesBy ? (["cancel"] as const) : []), "check", "abandon", "resend"];
  const hasLostAttempt = events.some(({ type }) => type === "resent" || type === "abandoned");
  const actions: BulkAction[] = hasLostAttempt ? ["write_off", "delete"] : ["delete"];
  return nextAction === "retry" ? [...actions, "retry"] : actions;
}

export function JobPage({ id }: { id: string }): ReactNode {
  const found = useLive<AdminJob>(`admin/jobs/${encodeURIComponent(id)}`);
  const events = useLive<{ events: JobEvent[] }>(`jobs/${encodeURIComponent(id)}/events`).data?.events ?? [];
  const [order, setOrder] = useState<BulkRequest>();
  const deliveries = events.filter(({ type }) => type.startsWith("webhook_"));
  return (
    <Loaded from={found}>
      {(job) => (
        <Page
          title={job.requestId}
          tools={
            <ActionButtons
              actions={actionsFor(job, events)}
              primary="approve"
              ids={[id]}
              stage={job.stage?.startsWith("awaiting_") ? job.stage : undefined}
              onChoose={setOrder}
            />
          }
        >
          {job.error && (
            <p className="notice bad">
              <code>{job.error.code}</code> {job.error.message}
            </p>
          )}
          {job.settlesBy && <p className="notice">{t.settlesBy(moment(job.settlesBy))}</p>}
          {job.warnings.map(({ message }) => (
            <p key={message} className="notice">
              {message}
            </p>
          ))}
          <Card
            title={t.kinds[job.kind]}
            tools={
              <span role="status">
                <Status job={job} />
              </span>
            }
          >
            <div className="stack padded">
              <p className="words">{wordsOf(job)}</p>
              <LivePlayer job={job} />
              <Outputs job={job} />
              {job.outputs.map((output) => (
                <a key={output.url} className="muted" href={fileAddress(output)} download>
                  {t.download} · {output.mediaType} · {Math.ceil(output.bytes / 1000)} kB
                </a>
              ))}
              {job.input && (
                <details>
                  <summary>{t.request}</summary>
                  <pre>{JSON.stringify({ ...job.input, metadata: job.metadata }, null, 2)}</pre>
                </details>
              )}
            </div>
          </Card>
          {job.status !== "Succeeded" && <EvidenceCard id={id} currency={job.cost.currency} />}
          <div className="columns">
            <Card title={t.details}>
              <Details job={job} />
            </Card>
            <Card title={t.history}>
              <Timeline events={events.filter((event) => !deliveries.includes(event))} />
            </Card>
          </div>
          {job.webhookHost && (
            <Card
              title={t.webhooks}
              hint={job.webhookHost}
              tools={
                job.input &&
                deliveries.length > 0 && <ActionButtons actions={["redeliver"]} ids={[id]} onChoose={setOrder} />
              }
            >
              {deliveries.length > 0 ? <Timeline events={deliveries} /> : <p className="empty">{t.noDeliveries}</p>}
            </Card>
          )}
          {order && <ActionDialog order={order} onClose={() => setOrder(undefined)} />}
        </Page>
      )}
    </Loaded>
  );
}

function Details({ job }: { job: AdminJob }): ReactNode {
  const keyName = useKeyName();
  const facts = [
    [t.charged, money(job.cost.charged, job.cost.currency)],
    ...(job.writtenOff > 0 ? [[t.writtenOff, money(job.writtenOff, job.cost.currency)]] : []),
    [t.estimated, money(job.cost.estimated, job.cost.currency)],
    [t.progress, `${job.progress.done} / ${job.progress.total}`],
    ...(job.queuePosition ? [[t.queuePosition, `${job.queuePosition}`]] : []),
    [t.tenant, job.tenant],
    [t.key, keyName(job.keyId)],
    [t.pages.providers, job.providers.join(", ")],
    [t.created, moment(job.createdAt)],
    [t.finished, job.finishedAt ? moment(job.finishedAt) : "–"],
    ["ID", job.id],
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

function Timeline({ events }: { events: JobEvent[] }): ReactNode {
  const keyName = useKeyName();
  return (
    <ol className="timeline padded">
      {events.map(
        ({ at, type, call, attempt, by, httpStatus, code, message, traceId, clientRequestId, retryAt }, index) => (
          <li key={index}>
            <time className="muted" dateTime={at}>
              {moment(at)}
            </time>
            {t.events[type]}
            <p className="muted">
              {[
                call && t.call(call),
                attempt && t.attempt(attempt),
                by && keyName(by),
                httpStatus && `HTTP ${httpStatus}`,
                code,
                message,
                traceId,
                clientRequestId,
                retryAt && `${t.nextTry} ${moment(retryAt)}`,
              ]
                .filter(Boolean)
                .join(" · ")}
            </p>
          </li>
        ),
      )}
    </ol>
  );
}
