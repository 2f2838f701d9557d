import type { AdminJob, Receipt } from "@onetake/contracts";
import { memo, type ReactNode, useState } from "react";
import { Link } from "wouter";
import { fileAddress } from "../api.ts";
import { moment, money, orderOf, wordsOf } from "../format.ts";
import { t } from "../words/index.ts";
import { Badges } from "./basics.tsx";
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

function Picture({ src, alt }: { src: string; alt: string }): ReactNode {
  return (
    <a href={src} target="_blank">
      <img src={src} alt={alt} loading="lazy" />
    </a>
  );
}

/** Players and pictures, beside the consent note of each voice in them. */
export function Outputs({ job }: { job: AdminJob }): ReactNode {
  // A dialogue also has subtitles, which no player can play.
  const media = job.outputs.filter(({ mediaType }) => /^(audio|image)\//.test(mediaType));
  if (media.length === 0) return null;
  return (
    <div className="outputs">
      {media.map((output, at) =>
        output.mediaType.startsWith("image/") ? (
          <Picture key={at} src={fileAddress(output)} alt={wordsOf(job)} />
        ) : (
          <audio key={at} src={fileAddress(output)} controls preload="metadata" aria-label={job.requestId} />
        ),
      )}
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

/** A job's title, or in full all that it sends. Until there are files to show them by, the consent notes are here. */
export function Words({ job, isFull }: { job: AdminJob; isFull?: boolean }): ReactNode {
  if (!isFull) return <p className="clipped">{job.title || wordsOf(job)}</p>;
  const references = job.expiredAt || !Array.isArray(job.input?.references) ? [] : job.input.references;
  return (
    <>
      <p className="words">{wordsOf(job)}</p>
      <Badges of={orderOf(job)} />
      <div className="badges references">
        {references.map((id, at) => (
          <Picture key={at} src={`../v1/admin/jobs/${job.id}/references/${at + 1}`} alt={String(id)} />
        ))}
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
      <Words job={job} isFull={isFull} />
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
