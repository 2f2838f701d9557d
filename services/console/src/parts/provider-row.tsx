import { ProviderList } from "@onetake/contracts";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { request } from "../api.ts";
import { moment } from "../format.ts";
import { useChange } from "../live.ts";
import { t } from "../words/index.ts";
import { Alert, codeText, Original } from "./messages.tsx";

type Provider = ProviderList["providers"][number];

export const isWaiting = ({ queues }: Provider): boolean => queues.some(({ waiting }) => waiting);

interface RowProps {
  provider: Provider;
  onResumed?: () => void;
  children?: ReactNode;
}

export function ProviderRow({ provider, onResumed, children }: RowProps): ReactNode {
  const { name, type, concurrency, requestsPerMinute, queues } = provider;
  const { busy, error, run } = useChange();
  const facts = [type !== name && type, t.atOnce(concurrency), requestsPerMinute && t.perMinute(requestsPerMinute)];
  const resume = (): Promise<unknown> =>
    request("POST", `admin/providers/${encodeURIComponent(name)}/resume`, ProviderList);
  return (
    <li className={isWaiting(provider) ? "row wrapping" : "row"}>
      <div className="grow">
        <p>
          <strong>{name}</strong> <span className="muted">{facts.filter(Boolean).join(" · ")}</span>
        </p>
        {queues.map(({ medium, backlog, waiting }) => (
          <p key={medium} className="muted">
            {t.media[medium]} · {t.backlog(backlog)}{" "}
            {waiting && (
              <>
                <span className="badge Uncertain">
                  {waiting.reason === "outcome_unknown" ? t.losingReplies : codeText(waiting.reason)}
                </span>{" "}
                {[...waiting.targets, `${t.nextTry} ${moment(waiting.until)}`].join(" · ")}
              </>
            )}
          </p>
        ))}
        <Failures {...provider} />
        <Alert error={error} />
      </div>
      {isWaiting(provider) && (
        <button disabled={busy} onClick={() => run(resume, onResumed)}>
          {t.resume}
        </button>
      )}
      {children}
    </li>
  );
}

function Failures({ failures, lastError }: Provider): ReactNode {
  const [last] = failures;
  if (!last) return null;
  return (
    <div className="muted">
      <p>{t.labelled(t.lastError, `${t.errors[last.code]} · ${moment(last.at)}`)}</p>
      <Original text={lastError} />
      <details>
        <summary>{t.recentFailures(failures.length)}</summary>
        {failures.map(({ at, code, jobId }, index) => (
          <p key={index}>
            <Link href={`/jobs/${jobId}`}>{moment(at)}</Link> · {t.errors[code]}
          </p>
        ))}
      </details>
    </div>
  );
}

export function MissingProviderRow({ name, backlog }: ProviderList["missing"][number]): ReactNode {
  return (
    <li className="row">
      <div className="grow">
        <strong>{name}</strong>
        <p className="muted">
          {t.backlog(backlog)} · {t.missingProvider}
        </p>
      </div>
    </li>
  );
}

/** The jobs of a kind that is switched off. */
export function WaitingJobs({ jobs, expiresAt }: NonNullable<ProviderList["kinds"][number]["waiting"]>): ReactNode {
  return [t.jobsWait(jobs), expiresAt && t.firstExpires(moment(expiresAt))].join(" ");
}
