import type { AdminJob } from "@onetake/contracts";
import { memo, type ReactNode } from "react";
import { Link } from "wouter";
import { decimalsFor, dotted, moment, money } from "../format.ts";
import { toggled } from "../view-state.ts";
import { t } from "../words/index.ts";
import { Outputs, Words } from "./job-parts.tsx";
import { errorText, Troubles } from "./messages.tsx";

/** What a row shows of a job's money: the sum in doubt, the charge once it has ended, and until then the estimate. */
const amountOf = ({ status, inDoubt, cost }: AdminJob): number =>
  status === "Uncertain" ? inDoubt : status === "Pending" ? cost.estimated : cost.charged;

/** A list may have 1,000 rows, and ticking one must not draw them all again. */
const Description = memo(function Description({ job, isFull }: { job: AdminJob; isFull?: boolean }): ReactNode {
  const { id, requestId, tenant, customer, kind, status, error } = job;
  const canceled = status === "Uncertain" && job.isCanceled && t.events.canceled;
  const facts = dotted(tenant, customer, t.kinds[kind], error && errorText(error), canceled);
  return (
    <div className="grow">
      <Words job={job} isFull={isFull} />
      <p className="muted">
        <Link href={`/jobs/${id}`}>{requestId}</Link> · {facts}
        <span className="wide-only"> · {dotted(...job.providers, moment(job.createdAt))}</span>
      </p>
      {isFull && <Troubles job={job} />}
      {isFull && <Outputs job={job} />}
    </div>
  );
});

interface RowsProps {
  jobs: AdminJob[];
  /** For a decision, which needs all of the words, the order and the files. */
  isFull?: boolean;
  /** It no longer belongs in its list. */
  isGone?: (id: string) => boolean;
  mayTick?: (job: AdminJob) => boolean;
  ticked?: string[];
  onTick?: (ids: string[]) => void;
  badge?: (job: AdminJob) => ReactNode;
}

export function JobRows({ jobs, isFull, isGone, mayTick, ticked = [], onTick, badge }: RowsProps): ReactNode {
  const decimals = decimalsFor(jobs.map(amountOf));
  const ticks = new Set(ticked);
  return jobs.map((job) => (
    <li key={job.id} className="row" inert={isGone?.(job.id)}>
      {onTick && mayTick?.(job) !== false && (
        <label className="tick">
          <input
            type="checkbox"
            aria-label={t.select(job.requestId)}
            checked={ticks.has(job.id)}
            onChange={() => onTick(toggled(ticked, job.id))}
          />
        </label>
      )}
      <Description job={job} isFull={isFull} />
      <div className="trailing">
        {badge?.(job)}
        <span className="amount">
          {job.status === "Uncertain" && <span className="muted">{t.inDoubt} </span>}
          {money(amountOf(job), job.cost.currency, decimals)}
        </span>
      </div>
    </li>
  ));
}
