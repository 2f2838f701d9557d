import type { AdminJob, BulkAction, JobStage } from "@onetake/contracts";
import type { ReactNode } from "react";
import { decimalsFor } from "../../format.ts";
import { Card } from "../../parts/basics.tsx";
import { ActionButtons } from "../../parts/bulk-actions.tsx";
import { Check } from "../../parts/fields.tsx";
import { amountOf, JobRow } from "../../parts/job-parts.tsx";
import { t } from "../../words/index.ts";

export interface PileProps {
  title: string;
  hint: string;
  stage?: JobStage;
  actions: BulkAction[];
  jobs: AdminJob[];
  /** How many there are now, which may be more than are on show. */
  count: number;
  /** Whether a job on show has been dealt with since. */
  isGone: (id: string) => boolean;
  ticked: string[];
  onTick: (ids: string[]) => void;
  onDone: () => void;
  onDismiss?: (ids: string[]) => void;
  children?: ReactNode;
}

/** Jobs that wait for the same decision. One that arrives after "Select all" is not selected. */
export function Pile(props: PileProps): ReactNode {
  const { title, hint, stage, actions, jobs, count, isGone, onTick, onDone, onDismiss, children } = props;
  if (jobs.length === 0) return null;
  const ticked = new Set(props.ticked);
  const present = jobs.filter(({ id }) => !isGone(id));
  const chosen = present.filter(({ id }) => ticked.has(id));
  const ids = chosen.map(({ id }) => id);
  const isAll = chosen.length > 0 && chosen.length === present.length;
  const toggle = (id: string): void => onTick(ticked.has(id) ? ids.filter((other) => other !== id) : [...ids, id]);
  const decimals = decimalsFor(jobs.map(amountOf));
  return (
    <Card title={title} hint={hint} tools={<span className="badge">{t.jobCount(count)}</span>}>
      {children}
      <div className="toolbar">
        <Check label={t.selectAll} checked={isAll} onChange={() => onTick(isAll ? [] : present.map(({ id }) => id))} />
        <span className="muted grow" role="status">
          {ids.length > 0 && t.selected(ids.length)}
        </span>
        {onDismiss && (
          <button disabled={ids.length === 0} onClick={() => [onDismiss(ids), onDone()]}>
            {t.dismiss}
          </button>
        )}
        <ActionButtons actions={actions} primary={actions.at(-1)} jobs={chosen} stage={stage} onDone={onDone} />
      </div>
      <ul>
        {jobs.map((job) => (
          <JobRow
            key={job.id}
            job={job}
            decimals={decimals}
            isFull={stage !== undefined}
            isGone={isGone(job.id)}
            tick={{ isTicked: ticked.has(job.id) && !isGone(job.id), onToggle: () => toggle(job.id) }}
          />
        ))}
      </ul>
      {count > present.length && <p className="muted padded">{t.moreWaiting(count - present.length)}</p>}
    </Card>
  );
}
