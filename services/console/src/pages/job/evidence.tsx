import { AdminJob, Evidence } from "@onetake/contracts";
import type { ReactNode } from "react";
import { request } from "../../api.ts";
import { moment, money } from "../../format.ts";
import { useLive } from "../../live.ts";
import { Action } from "../../parts/action.tsx";
import { Card } from "../../parts/basics.tsx";
import { Original } from "../../parts/messages.tsx";
import { t } from "../../words/index.ts";
import { callName, type Calls } from "./calls.tsx";

/** What there is to go by for each call that may be paid for and has no result. */
export function EvidenceCard({ job, calls }: { job: AdminJob; calls: Calls }): ReactNode {
  const path = `admin/jobs/${job.id}`;
  const doubtful = useLive(`${path}/evidence`, Evidence).data?.calls ?? [];
  if (doubtful.length === 0) return null;
  return (
    <Card title={t.evidence}>
      <ul>
        {doubtful.map(({ call, provider, cause, atStake, sentAt, clientRequestId, traceId, replyUrl, candidates }) => (
          <li key={call} className="row">
            <div className="grow">
              <p>{[callName(calls, call), cause && t.causes[cause]].filter(Boolean).join(" · ")}</p>
              {calls.length > 1 && <p className="words">{calls[call - 1]?.text}</p>}
              <p className="muted">
                {[provider, sentAt && moment(sentAt), clientRequestId, traceId].filter(Boolean).join(" · ")}
              </p>
              {replyUrl && <a href={`../v1/${path}/calls/${call}/reply`}>{t.keptReply}</a>}
              {candidates.map(({ id: candidate, madeAt, reason }) => (
                <div key={candidate} className="notice">
                  <p>
                    <code>{candidate}</code> · {moment(madeAt)} · {t.adoptHint}
                  </p>
                  <Original text={reason} />
                  <Action work={() => request("POST", `${path}/adopt`, AdminJob, { call, candidate })}>
                    {t.adopt}
                  </Action>
                </div>
              ))}
            </div>
            <span className="amount">{money(atStake, job.cost.currency)}</span>
          </li>
        ))}
      </ul>
    </Card>
  );
}
