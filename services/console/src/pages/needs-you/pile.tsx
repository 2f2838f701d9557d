import { type AdminJob, type BulkAction, JobStage } from "@onetake/contracts";
import type { ReactNode } from "react";
import { Card } from "../../parts/basics.tsx";
import { ActionButtons } from "../../parts/bulk-actions.tsx";
import { Check } from "../../parts/fields.tsx";
import { JobRows } from "../../parts/job-rows.tsx";
import { t } from "../../words/index.ts";
import { type PileName, useDismissed } from "./needs.ts";

const PILES: Record<PileName, { title: string; hint: string; actions: BulkAction[] }> = {
  awaiting_approval: { title: t.stages.awaiting_approval, hint: t.approvalHint, actions: ["reject", "approve"] },
  awaiting_review: { title: t.stages.awaiting_review, hint: t.reviewHint, actions: ["reject", "approve"] },
  uncertain: { title: t.statuses.Uncertain, hint: t.uncertainHint, actions: ["check", "abandon", "resend"] },
  failed: { title: t.failedInOutage, hint: t.failedInOutageHint, actions: ["retry"] },
};

interface PileProps {
  name: PileName;
  jobs: AdminJob[];
  /** How many there are now, which may be more than are on show. */
  count: number;
  /** Whether a job on show has been dealt with since. */
  isGone: (id: string) => boolean;
  ticked: string[];
  onTick: (ids: string[]) => void;
  /** Is called once the ticked jobs have been dealt with. */
  onDone: () => void;
  children?: ReactNode;
}

/** Jobs that wait for the same decision. One that arrives after "Select all" is not selected. */
export function Pile({ name, jobs, count, isGone, ticked, onTick, onDone, children }: PileProps): ReactNode {
  const [, dismiss] = useDismissed();
  if (jobs.length === 0) return null;
  const { title, hint, actions } = PILES[name];
  const stage = JobStage.safeParse(name).data;
  const present = jobs.filter(({ id }) => !isGone(id));
  const chosen = present.filter(({ id }) => ticked.includes(id));
  const ids = chosen.map(({ id }) => id);
  const isAll = chosen.length > 0 && chosen.length === present.length;
  return (
    <Card title={title} hint={hint} tools={<span className="badge">{t.jobCount(count)}</span>}>
      {children}
      <div className="toolbar">
        <Check label={t.selectAll} checked={isAll} onChange={() => onTick(isAll ? [] : present.map(({ id }) => id))} />
        <span className="muted grow" role="status">
          {ids.length > 0 && t.selected(ids.length)}
        </span>
        {name === "failed" && (
          <button disabled={ids.length === 0} onClick={() => [dismiss(ids), onDone()]}>
            {t.dismiss}
          </button>
        )}
        <ActionButtons actions={actions} primary={actions.at(-1)} jobs={chosen} stage={stage} onDone={onDone} />
      </div>
      <ul>
        <JobRows jobs={jobs} isFull={stage !== undefined} isGone={isGone} ticked={ids} onTick={onTick} />
      </ul>
      {count > present.length && <p className="muted padded">{t.moreWaiting(count - present.length)}</p>}
    </Card>
  );
}
