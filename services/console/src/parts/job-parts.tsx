import type { AdminJob, Receipt } from "@onetake/contracts";
import { type ReactNode, useState } from "react";
import { fileAddress } from "../api.ts";
import { orderOf, wordsOf } from "../format.ts";
import { t } from "../words/index.ts";
import { Badges } from "./basics.tsx";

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
