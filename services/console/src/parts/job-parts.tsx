import type { AdminJob, Receipt } from "@onetake/contracts";
import { type ReactNode, useState } from "react";
import { Link } from "wouter";
import { fileAddress } from "../api.ts";
import { moment, money, wordsOf } from "../format.ts";
import { t } from "../words/index.ts";

export function Status({ job: { status, stage } }: { job: Receipt }): ReactNode {
  return <span className={`badge ${status}`}>{stage ? t.stages[stage] : t.statuses[status]}</span>;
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

/** `full` is for a review, where all the words must be there to check against the file. */
export function JobRow({
  job,
  full,
  before,
  after,
}: {
  job: AdminJob;
  full?: boolean;
  before?: ReactNode;
  after?: ReactNode;
}): ReactNode {
  const { estimated, charged, currency } = job.cost;
  const isSettled = job.status === "Succeeded" || job.status === "Failed";
  return (
    <li className="row">
      {before}
      <div className="grow">
        <p className={full ? "words" : "clipped"}>{wordsOf(job)}</p>
        <p className="muted">
          <Link href={`/jobs/${job.id}`}>{job.requestId}</Link> · {[job.tenant, t.kinds[job.kind]].join(" · ")}
          {job.status === "Failed" && job.error && ` · ${job.error.code}`}
          {job.status === "Uncertain" && job.error?.cause && ` · ${t.causes[job.error.cause]}`}
          {job.status === "Uncertain" && job.isCanceled && ` · ${t.events.canceled}`}
          <span className="wide-only"> · {[...job.providers, moment(job.createdAt)].join(" · ")}</span>
        </p>
        {job.stage === "awaiting_approval" &&
          job.warnings.map(({ message }) => (
            <p key={message} className="muted">
              {message}
            </p>
          ))}
        {full && <Outputs job={job} />}
      </div>
      <div className="trailing">
        {after}
        <span className="amount">{money(isSettled ? charged : estimated, currency)}</span>
      </div>
    </li>
  );
}
