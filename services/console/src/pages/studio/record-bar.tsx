import type { EpisodePlan } from "@onetake/contracts";
import { type PropsWithChildren, type ReactNode, useState } from "react";
import { Link } from "wouter";
import { confirmJob, isOutage } from "../../api.ts";
import { useChange } from "../../live.ts";
import { LivePlayer, Status } from "../../parts/job-parts.tsx";
import { Alert, errorText, Troubles } from "../../parts/messages.tsx";
import { t } from "../../words/index.ts";
import type { Editing } from "./editing.ts";
import { Offer } from "./offer.tsx";

/** The price, the button and every answer to it. It stays in view, however long the script is. */
export function RecordBar({
  plan,
  episode,
  change,
  newest,
  isFresh,
  isMade,
  children,
}: PropsWithChildren<Editing>): ReactNode {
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
      await confirmJob(job);
      change({ marks: undefined });
    });
  }

  const { offer, lines = [] } = plan ?? {};
  const inDoubt = offer?.inDoubt?.[0];
  const toBuy = lines.filter(({ action }) => action === "buy").length;
  const toDo = toBuy > 0 ? t.studio.toRecord(toBuy) : t.studio.toFinish;
  return (
    <section className="card padded stack price" aria-label={t.studio.nextRecording}>
      {children}
      {failure && isOutage(failure) ? <p className="notice">{t.studio.noAnswer}</p> : <Alert error={failure} />}
      {newest && (isRecording || (newest.error && !isMade && !inDoubt)) && (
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
      {inDoubt && <p className="notice">{t.studio.decideFirst(inDoubt.turn)}</p>}
      {offer && !isRecording && (
        <Offer words={isMade ? t.studio.upToDate : toDo} cost={isMade ? undefined : offer.cost}>
          {/* Only what is on show, at the price on show, can be bought. */}
          <button className="primary" disabled={busy || !isFresh || isMade || !!inDoubt} onClick={() => record(offer)}>
            {t.studio.record}
          </button>
        </Offer>
      )}
    </section>
  );
}
