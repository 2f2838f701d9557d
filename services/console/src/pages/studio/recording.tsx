import type { AdminJob } from "@onetake/contracts";
import { type ReactNode, type RefObject, useRef } from "react";
import { Link } from "wouter";
import { extensionOf, fileAddress } from "../../api.ts";
import { money } from "../../format.ts";
import { Card } from "../../parts/basics.tsx";
import { LivePlayer, Status } from "../../parts/job-parts.tsx";
import { Troubles } from "../../parts/messages.tsx";
import { t } from "../../words/index.ts";

export interface Player {
  audio: RefObject<HTMLAudioElement | null>;
  /** Plays one stretch of the episode. */
  play: (start: number, end: number) => void;
}

export function usePlayer(): Player {
  const audio = useRef<HTMLAudioElement>(null);
  const play: Player["play"] = (start, end) => {
    const element = audio.current;
    if (!element) return;
    // Pausing by hand, or seeking elsewhere, gives the whole episode back.
    element.ontimeupdate = () => {
      const { currentTime } = element;
      const isOutside = currentTime < start - 0.1 || currentTime > end + 1;
      if (currentTime >= end && !isOutside) element.pause();
      if (isOutside || element.paused) element.ontimeupdate = null;
    };
    element.currentTime = start;
    element.play().catch(() => undefined);
  };
  return { audio, play };
}

/** The last recording: its progress, or its player and its files. */
export function Recording({
  job,
  player,
  name = job.requestId,
}: {
  job: AdminJob;
  player: Player;
  name?: string;
}): ReactNode {
  const { id, status, progress, outputs, error, warnings, cost } = job;
  return (
    <Card
      title={t.studio.recording}
      hint={`${t.charged} ${money(cost.charged, cost.currency)}`}
      tools={<Status job={job} />}
    >
      <div className="stack padded">
        {status === "Pending" && (
          <progress value={progress.done} max={progress.total} aria-label={t.studio.recording} />
        )}
        {status === "Pending" && <LivePlayer job={job} />}
        <Troubles job={job} place={error?.turn ? t.studio.line(error.turn) : undefined} />
        {(error ?? warnings[0]) && <Link href={`/jobs/${id}`}>{t.studio.openJob}</Link>}
        {outputs[0] && (
          <audio
            ref={player.audio}
            src={fileAddress(outputs[0])}
            controls
            preload="metadata"
            aria-label={t.studio.recording}
          />
        )}
        <div className="choices">
          {outputs.map((output, at) => (
            <a key={output.url} href={fileAddress(output)} download={name + extensionOf(output)}>
              {at === 0 ? t.studio.downloadAudio : t.studio.downloadSubtitles}
            </a>
          ))}
        </div>
      </div>
    </Card>
  );
}
