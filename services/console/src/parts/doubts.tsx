import type { Evidence, UncertainJobs } from "@onetake/contracts";
import type { ReactNode } from "react";
import { request, useChange, useLive } from "../api.ts";
import { moment, money } from "../format.ts";
import { t } from "../words/index.ts";
import { Alert, Card } from "./basics.tsx";

export function Causes({ of: { causes, currency } }: { of: UncertainJobs }): ReactNode {
  return (
    <table>
      <thead>
        <tr>
          <th>{t.cause}</th>
          <th>{t.pages.jobs}</th>
          <th>{t.atStake}</th>
        </tr>
      </thead>
      <tbody>
        {causes.map(({ cause, jobs, atStake }) => (
          <tr key={cause}>
            <td>{t.causes[cause]}</td>
            <td>{jobs}</td>
            <td>{money(atStake, currency)}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}

/** What there is to go by for each call that may be paid for and has no result. */
export function EvidenceCard({ id, currency }: { id: string; currency: string }): ReactNode {
  const path = `admin/jobs/${encodeURIComponent(id)}`;
  const calls = useLive<Evidence>(`${path}/evidence`).data?.calls ?? [];
  const { busy, error, run } = useChange();
  if (calls.length === 0) return null;
  return (
    <Card title={t.evidence}>
      <ul>
        {calls.map(({ call, provider, cause, atStake, sentAt, clientRequestId, traceId, replyUrl, candidates }) => (
          <li key={call} className="row">
            <div className="grow">
              <p>{[t.call(call), cause && t.causes[cause]].filter(Boolean).join(" · ")}</p>
              <p className="muted">
                {[provider, sentAt && moment(sentAt), clientRequestId, traceId].filter(Boolean).join(" · ")}
              </p>
              {replyUrl && <a href={`../v1/${path}/calls/${call}/reply`}>{t.keptReply}</a>}
              {candidates.map(({ id: candidate, madeAt, reason }) => (
                <div key={candidate} className="notice">
                  <p>
                    <code>{candidate}</code> · {moment(madeAt)} · {reason} {t.adoptHint}
                  </p>
                  <button
                    disabled={busy}
                    onClick={() => run(() => request("POST", `${path}/adopt`, { call, candidate }))}
                  >
                    {t.adopt}
                  </button>
                </div>
              ))}
            </div>
            <span className="amount">{money(atStake, currency)}</span>
          </li>
        ))}
      </ul>
      <Alert error={error} />
    </Card>
  );
}
