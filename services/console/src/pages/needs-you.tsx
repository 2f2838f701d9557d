import type {
  AdminJobPage,
  BulkAction,
  BulkRequest,
  Draft,
  DraftList,
  JobStage,
  ProviderList,
  UncertainJobs,
} from "@onetake/contracts";
import { type ReactNode, useState } from "react";
import { useJobs, useLive } from "../api.ts";
import { money } from "../format.ts";
import { Alert, Card, Page } from "../parts/basics.tsx";
import { ActionButtons, ActionDialog } from "../parts/bulk-actions.tsx";
import { Causes } from "../parts/doubts.tsx";
import { DraftRow } from "../parts/draft-row.tsx";
import { JobRow } from "../parts/job-parts.tsx";
import { isWaiting, MissingProviderRow, type Provider, ProviderRow } from "../parts/provider-row.tsx";
import { t } from "../words/index.ts";

/** The most that the API gives in one page. */
const limit = "200";

interface Needs {
  approvals?: AdminJobPage;
  reviews?: AdminJobPage;
  uncertain?: AdminJobPage;
  drafts: Draft[];
  waiting: Provider[];
  missing: ProviderList["missing"];
  count: number;
  isLoaded: boolean;
  error?: Error;
}

export function useNeeds(): Needs {
  const lists = [
    useJobs({ stage: "awaiting_approval", limit }),
    useJobs({ stage: "awaiting_review", limit }),
    useJobs({ status: "Uncertain", settling: "false", limit }),
  ];
  const providers = useLive<ProviderList>("admin/providers");
  const waitingDrafts = useLive<DraftList>("admin/drafts", { waiting: "true" });
  const drafts = waitingDrafts.data?.drafts ?? [];
  const [approvals, reviews, uncertain] = lists.map(({ data }) => data);
  const waiting = providers.data?.providers.filter(isWaiting) ?? [];
  const missing = providers.data?.missing ?? [];
  return {
    drafts,
    missing,
    approvals,
    reviews,
    uncertain,
    waiting,
    count: lists.reduce(
      (sum, { data }) => sum + (data?.jobs.length ?? 0),
      drafts.length + waiting.length + missing.length,
    ),
    isLoaded: [...lists, providers, waitingDrafts].every(({ data }) => data),
    error: [...lists, providers, waitingDrafts].find(({ error }) => error)?.error,
  };
}

export function NeedsYouPage(): ReactNode {
  const { approvals, reviews, uncertain, drafts, waiting, missing, count, isLoaded, error } = useNeeds();
  const doubts = useLive<UncertainJobs>("uncertain").data;
  const [order, setOrder] = useState<BulkRequest>();
  return (
    <Page title={t.pages.needsYou}>
      <Alert error={error} />
      {isLoaded && count === 0 && (
        <div className="card empty">
          <h2>{t.allClear}</h2>
          {t.allClearHint}
        </div>
      )}
      {waiting.length + missing.length > 0 && (
        <Card title={t.waitingProviders}>
          <ul>
            {missing.map((each) => (
              <MissingProviderRow key={each.name} {...each} />
            ))}
            {waiting.map((provider) => (
              <ProviderRow key={provider.name} provider={provider} />
            ))}
          </ul>
        </Card>
      )}
      {drafts.length > 0 && (
        <Card title={t.drafts.waiting} hint={t.drafts.waitingHint}>
          <ul>
            {drafts.map((draft) => (
              <DraftRow key={draft.id} draft={draft} isOpen />
            ))}
          </ul>
        </Card>
      )}
      <Pile
        page={approvals}
        stage="awaiting_approval"
        hint={t.approvalHint}
        actions={["reject", "approve"]}
        onChoose={setOrder}
      />
      <Pile
        page={reviews}
        stage="awaiting_review"
        hint={t.reviewHint}
        actions={["reject", "approve"]}
        onChoose={setOrder}
      />
      <Pile page={uncertain} hint={t.uncertainHint} actions={["check", "abandon", "resend"]} onChoose={setOrder}>
        {doubts && <Causes of={doubts} />}
      </Pile>
      {doubts && doubts.settling.jobs > 0 && (
        <p className="muted">
          {t.stillSettling(t.jobCount(doubts.settling.jobs), money(doubts.settling.atStake, doubts.currency))}
        </p>
      )}
      {order && <ActionDialog order={order} onClose={() => setOrder(undefined)} />}
    </Page>
  );
}

interface PileProps {
  page: AdminJobPage | undefined;
  stage?: JobStage;
  hint: string;
  actions: BulkAction[];
  onChoose: (order: BulkRequest) => void;
  children?: ReactNode;
}

/** Jobs that wait for the same decision. One that arrives after "Select all" is not selected. */
function Pile({ page, stage, hint, actions, onChoose, children }: PileProps): ReactNode {
  const [ticked, setTicked] = useState<string[]>([]);
  if (!page?.jobs.length) return null;
  const all = page.jobs.map(({ id }) => id);
  const ids = all.filter((id) => ticked.includes(id));
  const isAll = ids.length === all.length;
  const toggle = (id: string): void => setTicked(ids.includes(id) ? ids.filter((other) => other !== id) : [...ids, id]);
  return (
    <Card
      title={stage ? t.stages[stage] : t.statuses.Uncertain}
      hint={hint}
      tools={<span className="badge">{t.jobCount(all.length)}</span>}
    >
      {children}
      <div className="toolbar">
        <label className="check">
          <input type="checkbox" checked={isAll} onChange={() => setTicked(isAll ? [] : all)} />
          {t.selectAll}
        </label>
        <span className="muted grow" role="status">
          {ids.length > 0 && t.selected(ids.length)}
        </span>
        <ActionButtons actions={actions} primary={actions.at(-1)} ids={ids} stage={stage} onChoose={onChoose} />
      </div>
      <ul>
        {page.jobs.map((job) => (
          <JobRow
            key={job.id}
            job={job}
            full={stage === "awaiting_review"}
            before={
              <input
                type="checkbox"
                aria-label={t.select(job.requestId)}
                checked={ids.includes(job.id)}
                onChange={() => toggle(job.id)}
              />
            }
          />
        ))}
      </ul>
      {page.nextCursor && <p className="empty">{t.moreWaiting}</p>}
    </Card>
  );
}
