import { type AdminJob, type EpisodeContent, type EpisodePlan, Receipt } from "@onetake/contracts";
import { type ReactNode, useState } from "react";
import { Link } from "wouter";
import { isOutage, request } from "../../api.ts";
import { money } from "../../format.ts";
import { useChange } from "../../live.ts";
import { LivePlayer, Status } from "../../parts/job-parts.tsx";
import { Alert, errorText, Troubles } from "../../parts/messages.tsx";
import { t } from "../../words/index.ts";
import type { Change } from "./autosave.ts";

interface BarProps {
  plan?: EpisodePlan;
  episode: EpisodeContent;
  change: Change;
  newest?: AdminJob;
  isFresh: boolean;
  /** The recording on show is just what the page asks for. */
  isMade: boolean;
  children: ReactNode;
}

/** The price, the button and every answer to it. It stays in view, however long the script is. */
export function RecordBar({ plan, episode, change, newest, isFresh, isMade, children }: BarProps): ReactNode {
  const { busy, error, run } = useChange();
  // What went wrong with a press is said only until the episode or its recordings change.
  const situation = JSON.stringify([{ ...episode, usualVoices: null }, newest?.id]);
  const [pressedIn, setPressedIn] = useState<string>();
  // The quote may come to say the same, and then it also tells when that is over.
  if (plan?.refusal && pressedIn) setPressedIn(undefined);
  const failure = pressedIn === situation ? error : undefined;
  const isRecording = newest?.status === "Pending";

  function record({ job, usualVoices }: NonNullable<EpisodePlan["offer"]>): void {
    setPressedIn(situation);
    change({ usualVoices });
    run(async () => {
      await request("POST", "admin/jobs", Receipt, { ...job, confirmExecution: job.requestId });
      change({ marks: undefined });
    });
  }

  const { offer, lines = [] } = plan ?? {};
  const { cost, inDoubt = [] } = offer ?? {};
  const toBuy = lines.filter(({ action }) => action === "buy").length;
  return (
    <section className="card padded stack price" aria-label={t.studio.nextRecording}>
      {children}
      {failure && isOutage(failure) ? <p className="notice">{t.studio.noAnswer}</p> : <Alert error={failure} />}
      {newest && (isRecording || (newest.error && !isMade && !inDoubt[0])) && (
        <div className="spread">
          <Status job={newest} />
          {newest.error ? (
            <p className="grow muted">{errorText(newest.error)}</p>
          ) : (
            <progress value={newest.progress.done} max={newest.progress.total} aria-label={t.progress} />
          )}
          <Link href={`/jobs/${newest.id}`}>{t.studio.openJob}</Link>
        </div>
      )}
      {isRecording && <Troubles job={newest} />}
      {isRecording && <LivePlayer job={newest} />}
      {inDoubt[0] && <p className="notice">{t.studio.decideFirst(inDoubt[0].turn)}</p>}
      {offer && cost && !isRecording && (
        <div className="spread">
          <div aria-live="polite">
            {isMade ? (
              t.studio.upToDate
            ) : (
              <>
                {toBuy > 0 ? t.studio.toRecord(toBuy) : t.studio.toFinish} ·{" "}
                <strong>{money(cost.estimated, cost.currency)}</strong>
                {cost.saved > 0 && <p className="muted">{t.studio.saves(money(cost.saved, cost.currency))}</p>}
              </>
            )}
          </div>
          {/* Only what is on show, at the price on show, can be bought. */}
          <button
            className="primary"
            disabled={busy || !isFresh || isMade || inDoubt.length > 0}
            onClick={() => record(offer)}
          >
            {t.studio.record}
          </button>
        </div>
      )}
    </section>
  );
}
