import type { ProviderList } from "@onetake/contracts";
import type { ReactNode } from "react";
import { request, useChange } from "../api.ts";
import { moment } from "../format.ts";
import { t } from "../words/index.ts";
import { Alert } from "./basics.tsx";

export type Provider = ProviderList["providers"][number];

const REASONS: Record<string, string> = t.waits;

export const isWaiting = ({ queues }: Provider): boolean => queues.some(({ waiting }) => waiting);

export function ProviderRow({ provider, children }: { provider: Provider; children?: ReactNode }): ReactNode {
  const { name, type, concurrency, requestsPerMinute, queues } = provider;
  const { busy, error, run } = useChange();
  const facts = [type !== name && type, t.atOnce(concurrency), requestsPerMinute && t.perMinute(requestsPerMinute)];
  const resume = (): Promise<unknown> => request("POST", `admin/providers/${encodeURIComponent(name)}/resume`);
  return (
    <li className="row">
      <div className="grow">
        <p>
          <strong>{name}</strong> <span className="muted">{facts.filter(Boolean).join(" · ")}</span>
        </p>
        {queues.map(({ medium, backlog, waiting }) => (
          <p key={medium} className="muted">
            {t.media[medium]} · {t.backlog(backlog)}{" "}
            {waiting && (
              <>
                <span className="badge Uncertain">{REASONS[waiting.reason] ?? waiting.reason}</span>{" "}
                {[...waiting.targets, `${t.nextTry} ${moment(waiting.until)}`].join(" · ")}
              </>
            )}
          </p>
        ))}
        <Alert error={error} />
      </div>
      {isWaiting(provider) && (
        <button disabled={busy} onClick={() => run(resume)}>
          {t.resume}
        </button>
      )}
      {children}
    </li>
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
