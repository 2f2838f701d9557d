import { type AdminJob, JobCalls } from "@onetake/contracts";
import type { ReactNode } from "react";
import useSWRImmutable from "swr/immutable";
import { request } from "../../api.ts";
import { List, Row } from "../../parts/lists.tsx";
import { t } from "../../words/index.ts";

export type Calls = JobCalls["calls"];

/** A chapter's calls hold all of its text, so they are read again only when the job's status changes. */
export function useCalls(job?: AdminJob): Calls {
  const path = `admin/jobs/${job?.id}/calls`;
  const load = (): Promise<JobCalls> => request("GET", path, JobCalls);
  return useSWRImmutable(job?.input && [path, job.status], load).data?.calls ?? [];
}

/** A dialogue's call goes by its turn and its role. A job's only call needs no name. */
export function callName(calls: Calls, number: number): string | undefined {
  const { turn, role } = calls[number - 1] ?? {};
  return turn ? [t.turn(turn), role].join(" · ") : calls.length === 1 ? undefined : t.call(number);
}

export function FailedTurns({ calls }: { calls: Calls }): ReactNode {
  const failed = calls.filter(({ state, turn }) => state === "failed" && (turn ?? calls.length > 1));
  return (
    <List title={t.failedTurns}>
      {failed.map(({ call, text }) => (
        <Row key={call} title={<p className="words">{text}</p>} note={callName(calls, call)} />
      ))}
    </List>
  );
}
