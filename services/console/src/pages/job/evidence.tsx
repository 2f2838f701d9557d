import { AdminJob, Evidence } from "@onetake/contracts";
import type { ReactNode } from "react";
import { request } from "../../api.ts";
import { dotted, moment, money } from "../../format.ts";
import { useLive } from "../../live.ts";
import { Action } from "../../parts/action.tsx";
import { List } from "../../parts/lists.tsx";
import { Original } from "../../parts/messages.tsx";
import { t } from "../../words/index.ts";
import { callName, type Calls } from "./calls.tsx";

/** What there is to go by for each call that may be paid for and has no result. */
export function EvidenceCard({ job, calls }: { job: AdminJob; calls: Calls }): ReactNode {
  const path = `admin/jobs/${job.id}`;
  const doubtful = useLive(`${path}/evidence`, Evidence).data?.calls ?? [];
  return (
    <List title={t.evidence}>
      {doubtful.map(({ call, provider, cause, atStake, sentAt, clientRequestId, traceId, replyUrl, candidates }) => (
        <li key={call} className="row">
          <div className="grow">
            <p>{dotted(callName(calls, call), cause && t.causes[cause])}</p>
            {calls.length > 1 && <p className="words">{calls[call - 1]?.text}</p>}
            <p className="muted">{dotted(provider, sentAt && moment(sentAt), clientRequestId, traceId)}</p>
            {replyUrl && <a href={`../v1/${path}/calls/${call}/reply`}>{t.keptReply}</a>}
            {candidates.map(({ id: candidate, madeAt, reason }) => (
              <div key={candidate} className="notice">
                <p>
                  <code>{candidate}</code> · {moment(madeAt)} · {t.adoptHint}
                </p>
                <Original text={reason} />
                <Action work={() => request("POST", `${path}/adopt`, AdminJob, { call, candidate })}>{t.adopt}</Action>
              </div>
            ))}
          </div>
          <span className="amount">{money(atStake, job.cost.currency)}</span>
        </li>
      ))}
    </List>
  );
}
