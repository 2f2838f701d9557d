import { ProviderList } from "@onetake/contracts";
import { type ReactNode, useId } from "react";
import useSWRImmutable from "swr/immutable";
import { Link } from "wouter";
import { request } from "../api.ts";
import { dotted, moment } from "../format.ts";
import { useProviders } from "../live.ts";
import { t } from "../words/index.ts";
import { Dialog, openDialog } from "./dialog.tsx";
import { Row } from "./lists.tsx";
import { Alert, codeText, Original } from "./messages.tsx";

export type Provider = ProviderList["providers"][number];

const hasBacklog = ({ queues }: Provider): boolean => queues.some(({ backlog }) => backlog > 0);
const isInTrouble = ({ queues }: Provider): boolean => queues.some(({ waiting }) => waiting);

export const isWaiting = (provider: Provider): boolean =>
  provider.enabled ? isInTrouble(provider) : hasBacklog(provider);

interface RowProps {
  provider: Provider;
  onTried?: () => void;
  children?: ReactNode;
}

export function ProviderRow({ provider, onTried, children }: RowProps): ReactNode {
  const { name, type, enabled, concurrency, requestsPerMinute, queues } = provider;
  const facts = [type !== name && type, t.atOnce(concurrency), requestsPerMinute && t.perMinute(requestsPerMinute)];
  const tryNow = (): void => openDialog(<TryNowDialog before={provider} onClose={onTried} />);
  return (
    <li className={isWaiting(provider) ? "row wrapping" : "row"}>
      <div className="grow">
        <p>
          <strong>{name}</strong> <span className="muted">{dotted(...facts)}</span>
        </p>
        {queues.map(({ medium, backlog, waiting }) => (
          <p key={medium} className="muted">
            {t.media[medium]} · {t.backlog(backlog)}{" "}
            {waiting && (
              <>
                <span className="badge Uncertain">
                  {waiting.reason === "outcome_unknown" ? t.losingReplies : codeText(waiting.reason)}
                </span>{" "}
                {dotted(...waiting.targets, `${t.nextTry} ${moment(waiting.until)}`)}
              </>
            )}
          </p>
        ))}
        {!enabled && hasBacklog(provider) && <Link href="/providers">{t.switchedOff(name)}</Link>}
        <Failures {...provider} />
      </div>
      {enabled && isInTrouble(provider) && <button onClick={tryNow}>{t.resume}</button>}
      {children}
    </li>
  );
}

/** Lets the provider's waiting calls try at once, and says how that went. `before` is the provider as it was. */
function TryNowDialog({ before, onClose }: { before: Provider; onClose?: () => void }): ReactNode {
  const path = `admin/providers/${encodeURIComponent(before.name)}/resume`;
  const asked = useSWRImmutable<ProviderList, Error>([useId(), path], () => request("POST", path, ProviderList));
  const now = useProviders().data?.providers.find(({ name }) => name === before.name);
  const failure = now?.failures[0]?.at === before.failures[0]?.at ? undefined : now?.failures[0];
  function outcome(): string {
    if (!asked.data || !now) return t.tried.going;
    if (failure) return t.labelled(t.tried.failed, t.errors[failure.code]);
    if (!hasBacklog(before)) return t.tried.idle;
    return isInTrouble(now) ? t.tried.going : t.tried.works;
  }
  return (
    <Dialog title={before.name} onClose={onClose}>
      {asked.error ? <Alert error={asked.error} /> : <p role="status">{outcome()}</p>}
    </Dialog>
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

export const missingProviderRow = ({ name, backlog }: ProviderList["missing"][number]): ReactNode => (
  <Row key={name} title={<strong>{name}</strong>} note={dotted(t.backlog(backlog), t.missingProvider)} />
);

/** Of the jobs of a kind that is switched off. */
export const waitingText = ({ jobs, expiresAt }: NonNullable<ProviderList["kinds"][number]["waiting"]>): string =>
  [t.jobsWait(jobs), expiresAt && t.firstExpires(moment(expiresAt))].join(" ");
