import { DraftList, LIMITS } from "@onetake/contracts";
import type { ReactNode } from "react";
import { money } from "../../format.ts";
import { allOf, useJobs, useLive } from "../../live.ts";
import { Arrivals } from "../../parts/arrivals.tsx";
import { Page } from "../../parts/basics.tsx";
import { DraftRow } from "../../parts/draft-row.tsx";
import { List } from "../../parts/lists.tsx";
import { Alert } from "../../parts/messages.tsx";
import { isWaiting, missingProviderRow, ProviderRow, waitingText } from "../../parts/provider-row.tsx";
import { RoomWarnings } from "../../parts/room.tsx";
import { useKept, useStill } from "../../view-state.ts";
import { t } from "../../words/index.ts";
import { Causes } from "./causes.tsx";
import { PILE_NAMES, type PileName, useNeeds } from "./needs.ts";
import { Pile } from "./pile.tsx";
import { Undelivered } from "./undelivered.tsx";

/** Each has a player, and a browser allows a page only so many. */
const REVIEWS_SHOWN = 200;

export function NeedsYouPage(): ReactNode {
  const { counts, total, ...needs } = useNeeds();
  const live = allOf({
    ...needs,
    drafts: useLive("admin/drafts", DraftList, { waiting: "true" }),
    awaiting_approval: useJobs({ stage: "awaiting_approval" }, LIMITS.batchJobs),
    awaiting_review: useJobs({ stage: "awaiting_review" }, REVIEWS_SHOWN),
    uncertain: useJobs({ status: "Uncertain", settling: "false" }, LIMITS.batchJobs),
  });
  const idsIn = (piles: typeof live.data, name: PileName): string[] => piles?.[name].jobs.map(({ id }) => id) ?? [];
  const liveIds = new Map(PILE_NAMES.map((name) => [name, new Set(idsIn(live.data, name))]));
  // In a pile that is too long to load whole, a job may only have been pushed off the end.
  const isGone = (name: PileName, id: string): boolean =>
    counts[name] <= (live.data?.[name].jobs.length ?? -1) && !liveIds.get(name)?.has(id);
  const [ticks, setTicks] = useKept<Partial<Record<PileName, string[]>>>("needs ticks", {});
  const hasTicks = PILE_NAMES.some((name) => ticks[name]?.some((id) => !isGone(name, id)));
  const { shown, pointerProps, catchUp } = useStill("needs", live.data, hasTicks);
  const onShow = new Set(PILE_NAMES.flatMap((name) => idsIn(shown, name)));
  const arrivals = PILE_NAMES.flatMap((name) => idsIn(live.data, name)).filter((id) => !onShow.has(id));
  const moreDrafts = shown ? shown.summary.waitingDrafts - shown.drafts.drafts.length : 0;
  const { failedWebhooks = 0 } = needs.summary.data ?? {};
  const { settling, currency = "" } = needs.doubts.data ?? {};

  return (
    <Page title={t.pages.needsYou}>
      <Alert error={live.error} />
      {shown && <RoomWarnings room={shown.summary.room} />}
      {shown?.providers.kinds.map(
        ({ kind, waiting }) =>
          waiting && (
            <p key={kind} className="notice">
              {t.switchedOff(t.kinds[kind])} {waitingText(waiting)}
            </p>
          ),
      )}
      {live.data && total + onShow.size === 0 && (
        <div className="card empty">
          <h2>{t.allClear}</h2>
          {t.allClearHint}
        </div>
      )}
      <List title={t.waitingProviders}>
        {shown?.providers.missing.map(missingProviderRow)}
        {shown?.providers.providers.filter(isWaiting).map((provider) => (
          <ProviderRow key={provider.name} provider={provider} onTried={catchUp} />
        ))}
      </List>
      <List title={t.drafts.waiting} hint={t.drafts.waitingHint} footer={moreDrafts > 0 && t.moreWaiting(moreDrafts)}>
        {shown?.drafts.drafts.map((draft) => (
          <DraftRow key={draft.id} draft={draft} onDecided={catchUp} />
        ))}
      </List>
      <div className="stack" {...pointerProps}>
        {PILE_NAMES.map((name) => (
          <Pile
            key={name}
            name={name}
            jobs={shown?.[name].jobs ?? []}
            count={counts[name]}
            isGone={(id) => isGone(name, id)}
            ticked={ticks[name] ?? []}
            onTick={(ids) => setTicks({ ...ticks, [name]: ids })}
            onDone={() => [setTicks({ ...ticks, [name]: [] }), catchUp()]}
          >
            {name === "uncertain" && shown && <Causes of={shown.doubts} />}
          </Pile>
        ))}
      </div>
      {failedWebhooks > 0 && <Undelivered count={failedWebhooks} />}
      {settling && settling.jobs > 0 && (
        <p className="muted">{t.stillSettling(t.jobCount(settling.jobs), money(settling.atStake, currency))}</p>
      )}
      <Arrivals count={arrivals.length} onShow={catchUp} />
    </Page>
  );
}
