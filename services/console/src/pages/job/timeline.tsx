import type { JobEvent } from "@onetake/contracts";
import type { ReactNode } from "react";
import { dotted, moment } from "../../format.ts";
import { useKeyName } from "../../live.ts";
import { codeText, Original } from "../../parts/messages.tsx";
import { t } from "../../words/index.ts";
import { callName, type Calls } from "./calls.tsx";

export function Timeline({ events, calls = [] }: { events: JobEvent[]; calls?: Calls }): ReactNode {
  const keyName = useKeyName();
  const factsOf = (event: JobEvent): unknown[] => [
    event.call && callName(calls, event.call),
    event.attempt && t.attempt(event.attempt),
    event.by && keyName(event.by),
    event.httpStatus && `HTTP ${event.httpStatus}`,
    // A webhook's code is its type, under which its attempts are listed.
    event.code && !event.webhookId && codeText(event.code),
    event.traceId,
    event.clientRequestId,
    event.retryAt && `${t.nextTry} ${moment(event.retryAt)}`,
  ];
  return (
    <ol className="timeline padded">
      {events.map((event, index) => (
        <li key={index}>
          <time className="muted" dateTime={event.at}>
            {moment(event.at)}
          </time>
          {t.events[event.type]}
          <div className="muted">
            <p>{dotted(...factsOf(event))}</p>
            <Original text={event.message} />
          </div>
        </li>
      ))}
    </ol>
  );
}
