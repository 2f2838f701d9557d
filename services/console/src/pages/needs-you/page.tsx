import { type AdminJob, DraftList, LIMITS } from "@onetake/contracts";
import type { ReactNode } from "react";
import { money } from "../../format.ts";
import { useJobs, useLive } from "../../live.ts";
import { Arrivals } from "../../parts/arrivals.tsx";
import { Card, Page } from "../../parts/basics.tsx";
import { DraftRow } from "../../parts/draft-row.tsx";
import { Alert } from "../../parts/messages.tsx";
import { isWaiting, MissingProviderRow, ProviderRow, WaitingJobs } from "../../parts/provider-row.tsx";
import { RoomWarnings } from "../../parts/room.tsx";
import { useKept, useStill } from "../../view-state.ts";
import { t } from "../../words/index.ts";
import { Causes } from "./causes.tsx";
import { type PileName, useNeeds } from "./needs.ts";
import { Pile, type PileProps } from "./pile.tsx";
import { Undelivered } from "./undelivered.tsx";

const PILES: Record<PileName, Pick<PileProps, "title" | "hint" | "stage" | "actions">> = {
  approvals: {
    title: t.stages.awaiting_approval,
    hint: t.approvalHint,
    stage: "awaiting_approval",
    actions: ["reject", "approve"],
  },
  reviews: {
    title: t.stages.awaiting_review,
    hint: t.reviewHint,
    stage: "awaiting_review",
    actions: ["reject", "approve"],
  },
  uncertain: { title: t.statuses.Uncertain, hint: t.uncertainHint, actions: ["check", "abandon", "resend"] },
  failed: { title: t.failedInOutage, hint: t.failedInOutageHint, actions: ["retry"] },
};

const PILE_NAMES = Object.keys(PILES) as PileName[];

/** Each has a player, and a browser allows a page only so many. */
const REVIEWS_SHOWN = 200;

export function NeedsYouPage(): ReactNode {
  const { counts, total, summary, providers, doubts, failed, dismiss, ...needs } = useNeeds();
  const approvals = useJobs({ stage: "awaiting_approval" }, LIMITS.batchJobs);
  const reviews = useJobs({ stage: "awaiting_review" }, REVIEWS_SHOWN);
  const uncertain = useJobs({ status: "Uncertain", settling: "false" }, LIMITS.batchJobs);
  const drafts = useLive("admin/drafts", DraftList, { waiting: "true" });
  const lists = [approvals, reviews, uncertain, drafts];
  const piles: Record<PileName, AdminJob[]> = {
    approvals: approvals.data?.jobs ?? [],
    reviews: reviews.data?.jobs ?? [],
    uncertain: uncertain.data?.jobs ?? [],
    failed,
  };
  const isLoaded = needs.isLoaded && lists.every(({ data }) => data);
  const live = isLoaded ? { piles, summary, providers, doubts, drafts: drafts.data?.drafts ?? [] } : undefined;

  const [ticks, setTicks] = useKept<Partial<Record<PileName, string[]>>>("needs ticks", {});
  const idsIn = (each?: typeof piles): string[] =>
    Object.values(each ?? {}).flatMap((jobs) => jobs.map(({ id }) => id));
  const liveIds = new Map(PILE_NAMES.map((name) => [name, new Set(piles[name].map(({ id }) => id))]));
  // In a pile that is too long to load whole, a job may only have been pushed off the end.
  const isGone = (name: PileName, id: string): boolean =>
    isLoaded && counts[name] <= piles[name].length && !liveIds.get(name)?.has(id);
  const hasTicks = PILE_NAMES.some((name) => ticks[name]?.some((id) => !isGone(name, id)));
  const { shown, pointerProps, catchUp } = useStill("needs", live, hasTicks);
  const onShow = new Set(idsIn(shown?.piles));
  const waiting = shown?.providers?.providers.filter(isWaiting) ?? [];
  const moreDrafts = (shown?.summary?.waitingDrafts ?? 0) - (shown?.drafts.length ?? 0);
  const missing = shown?.providers?.missing ?? [];
  function finish(name: PileName): void {
    setTicks({ ...ticks, [name]: [] });
    catchUp();
  }

  return (
    <Page title={t.pages.needsYou}>
      <Alert error={needs.error ?? lists.find(({ error }) => error)?.error} />
      {shown?.summary && <RoomWarnings room={shown.summary.room} />}
      {shown?.providers?.kinds.map(
        ({ kind, waiting }) =>
          waiting && (
            <p key={kind} className="notice">
              {t.switchedOff(t.kinds[kind])} <WaitingJobs {...waiting} />
            </p>
          ),
      )}
      {isLoaded && total + onShow.size === 0 && (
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
              <ProviderRow key={provider.name} provider={provider} onTried={catchUp} />
            ))}
          </ul>
        </Card>
      )}
      {shown && shown.drafts.length > 0 && (
        <Card title={t.drafts.waiting} hint={t.drafts.waitingHint}>
          <ul>
            {shown.drafts.map((draft) => (
              <DraftRow key={draft.id} draft={draft} onDecided={catchUp} />
            ))}
          </ul>
          {moreDrafts > 0 && <p className="muted padded">{t.moreWaiting(moreDrafts)}</p>}
        </Card>
      )}
      <div className="stack" {...pointerProps}>
        {PILE_NAMES.map((name) => (
          <Pile
            key={name}
            {...PILES[name]}
            jobs={shown?.piles[name] ?? []}
            count={counts[name]}
            isGone={(id) => isGone(name, id)}
            ticked={ticks[name] ?? []}
            onTick={(ids) => setTicks({ ...ticks, [name]: ids })}
            onDone={() => finish(name)}
            onDismiss={name === "failed" ? dismiss : undefined}
          >
            {name === "uncertain" && shown?.doubts && <Causes of={shown.doubts} />}
          </Pile>
        ))}
      </div>
      {summary && summary.failedWebhooks > 0 && <Undelivered count={summary.failedWebhooks} />}
      {doubts && doubts.settling.jobs > 0 && (
        <p className="muted">
          {t.stillSettling(t.jobCount(doubts.settling.jobs), money(doubts.settling.atStake, doubts.currency))}
        </p>
      )}
      <Arrivals count={idsIn(live?.piles).filter((id) => !onShow.has(id)).length} onShow={catchUp} />
    </Page>
  );
}
