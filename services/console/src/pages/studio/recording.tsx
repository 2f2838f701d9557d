import { AdminJob } from "@onetake/contracts";
import { type ReactNode, type RefObject, useRef } from "react";
import useSWR from "swr";
import { extensionOf, fileAddress, request } from "../../api.ts";
import { money } from "../../format.ts";
import { Card } from "../../parts/basics.tsx";
import { Troubles } from "../../parts/messages.tsx";
import { t } from "../../words/index.ts";

export interface Player {
  /** The recording on show, which is always one that succeeded. */
  job?: AdminJob;
  audio: RefObject<HTMLAudioElement | null>;
  /** Plays one stretch of the episode. */
  play: (start: number, end: number) => void;
}

export function usePlayer(jobId?: string): Player {
  const { data: job } = useSWR(jobId && `admin/jobs/${jobId}`, (path: string) => request("GET", path, AdminJob));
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
  return { job, audio, play };
}

interface RecordingProps {
  player: Player;
  name: string;
  /** Otherwise the page has changed since, and the files must not pass for what it shows. */
  isCurrent: boolean;
}

export function Recording({ player: { job, audio }, name, isCurrent }: RecordingProps): ReactNode {
  if (!job) return null;
  const { outputs, cost } = job;
  const words = isCurrent ? t.studio.current : t.studio.earlier;
  const sums = [`${t.charged} ${money(cost.charged, cost.currency)}`];
  if (cost.saved > 0) sums.push(`${t.saved} ${money(cost.saved, cost.currency)}`);
  const badge = <span className={`badge ${isCurrent ? "Succeeded" : "Uncertain"}`}>{words.badge}</span>;
  return (
    <Card title={t.studio.recording} hint={sums.join(" · ")} tools={badge}>
      <div className="stack padded">
        <Troubles job={job} />
        {outputs[0] && (
          <audio
            ref={audio}
            src={fileAddress(outputs[0])}
            controls
            preload="metadata"
            aria-label={t.studio.recording}
          />
        )}
        <div className="choices">
          {outputs.map((output, at) => (
            <a key={output.url} href={fileAddress(output)} download={name + words.suffix + extensionOf(output)}>
              {at === 0 ? words.audio : words.subtitles}
            </a>
          ))}
        </div>
        {!isCurrent && <p className="muted">{t.studio.recordToUpdate}</p>}
      </div>
    </Card>
  );
}
