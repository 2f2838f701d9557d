import type { AdminJob, Receipt } from "@onetake/contracts";
import { memo, type ReactNode, useState } from "react";
import { Link } from "wouter";
import { fileAddress } from "../api.ts";
import { moment, money, orderOf, wordsOf } from "../format.ts";
import { t } from "../words/index.ts";
import { errorText, Troubles } from "./messages.tsx";

export function Status({ job }: { job: Pick<Receipt, "status" | "stage"> & Partial<Receipt> }): ReactNode {
  const { status, stage, runAt } = job;
  const isScheduled = stage === "queued" && Date.parse(runAt ?? "") > Date.now();
  return (
    <span className={`badge ${status}`}>
      {isScheduled ? t.scheduled : stage ? t.stages[stage] : t.statuses[status]}
    </span>
  );
}

/** Players and pictures, beside the consent note of each voice in them. */
export function Outputs({ job }: { job: AdminJob }): ReactNode {
  // A dialogue also has subtitles, which no player can play.
  const media = job.outputs.filter(({ mediaType }) => /^(audio|image)\//.test(mediaType));
  if (media.length === 0) return null;
  return (
    <div className="outputs">
      {media.map((output) => {
        const address = fileAddress(output);
        return output.mediaType.startsWith("image/") ? (
          <a key={address} href={address} target="_blank">
            <img src={address} alt={wordsOf(job)} loading="lazy" />
          </a>
        ) : (
          <audio key={address} src={address} controls preload="metadata" aria-label={job.requestId} />
        );
      })}
      <Consents of={job.consents} />
    </div>
  );
}

export function Consents({ of: consents }: { of: AdminJob["consents"] }): ReactNode {
  return (
    <div>
      {consents.map(({ voiceId, consent }) => (
        <p key={voiceId} className={consent ? "consent" : "consent missing"}>
          <strong>
            {t.consent} · {voiceId}
          </strong>{" "}
          {consent ?? t.noConsent}
        </p>
      ))}
    </div>
  );
}

/** Plays a job that is still being made. If the job ends meanwhile, it stays until it has played to the end. */
export function LivePlayer({ job: { id, stage, streamUrl } }: { job: Receipt }): ReactNode {
  const [hasBegun, setHasBegun] = useState(false);
  if (!streamUrl || !(hasBegun || (stage && stage !== "awaiting_approval"))) return null;
  const end = (): void => setHasBegun(false);
  return (
    <div className="outputs">
      <audio
        src={`../v1/jobs/${id}/stream`}
        controls
        preload="none"
        aria-label={t.listenNow}
        onPlay={() => setHasBegun(true)}
        onEnded={end}
        onError={end}
      />
      <p className="muted">{t.listenNow}</p>
    </div>
  );
}

/** What a row shows of a job's money: the sum in doubt, the charge once it has ended, and until then the estimate. */
export const amountOf = ({ status, inDoubt, cost }: AdminJob): number =>
  status === "Uncertain" ? inDoubt : status === "Pending" ? cost.estimated : cost.charged;

/** All that a job sends besides its words. Until there are files to show them by, the consent notes are here. */
export function Order({ job }: { job: AdminJob }): ReactNode {
  const references = job.expiredAt || !Array.isArray(job.input?.references) ? [] : job.input.references;
  return (
    <>
      <p className="badges">
        {orderOf(job).map((fact) => (
          <span key={fact} className="badge">
            {fact}
          </span>
        ))}
      </p>
      <div className="badges">
        {references.map((id, at) => {
          const address = `../v1/admin/jobs/${job.id}/references/${at + 1}`;
          return (
            <a key={address} href={address} target="_blank">
              <img className="reference" src={address} alt={String(id)} loading="lazy" />
            </a>
          );
        })}
      </div>
      {job.outputs.length === 0 && <Consents of={job.consents} />}
    </>
  );
}

interface RowProps {
  job: AdminJob;
  decimals: number;
  /** For a decision, which needs all of the words, the order and the files. */
  isFull?: boolean;
  /** It no longer belongs in its list. */
  isGone?: boolean;
  tick?: { isTicked: boolean; onToggle: () => void };
  badge?: ReactNode;
}

/** A list may have 1,000 rows, and ticking one must not draw them all again. */
const Description = memo(function Description({ job, isFull }: Pick<RowProps, "job" | "isFull">): ReactNode {
  const { id, requestId, status, error } = job;
  const facts = [
    job.tenant,
    job.customer,
    t.kinds[job.kind],
    error && errorText(error),
    status === "Uncertain" && job.isCanceled && t.events.canceled,
  ];
  return (
    <div className="grow">
      <p className={isFull ? "words" : "clipped"}>{(!isFull && job.title) || wordsOf(job)}</p>
      {isFull && <Order job={job} />}
      <p className="muted">
        <Link href={`/jobs/${id}`}>{requestId}</Link> · {facts.filter(Boolean).join(" · ")}
        <span className="wide-only"> · {[...job.providers, moment(job.createdAt)].join(" · ")}</span>
      </p>
      {isFull && <Troubles job={job} />}
      {isFull && <Outputs job={job} />}
    </div>
  );
});

export function JobRow({ job, decimals, isFull, isGone, tick, badge }: RowProps): ReactNode {
  const { requestId, status } = job;
  return (
    <li className="row" inert={isGone}>
      {tick && (
        <label className="tick">
          <input type="checkbox" aria-label={t.select(requestId)} checked={tick.isTicked} onChange={tick.onToggle} />
        </label>
      )}
      <Description job={job} isFull={isFull} />
      <div className="trailing">
        {badge}
        <span className="amount">
          {status === "Uncertain" && <span className="muted">{t.inDoubt} </span>}
          {money(amountOf(job), job.cost.currency, decimals)}
        </span>
      </div>
    </li>
  );
}
