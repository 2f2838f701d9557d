import type { ReactNode } from "react";
import { extensionOf, fileAddress } from "../../api.ts";
import { dotted, money } from "../../format.ts";
import { Card } from "../../parts/basics.tsx";
import { Troubles } from "../../parts/messages.tsx";
import { t } from "../../words/index.ts";
import type { Editing } from "./editing.ts";

/** Plays one stretch of the episode. */
export function playBetween(player: HTMLAudioElement | null, start: number, end: number): void {
  if (!player) return;
  // Pausing by hand, or seeking elsewhere, gives the whole episode back.
  player.ontimeupdate = () => {
    const { currentTime } = player;
    const isOutside = currentTime < start - 0.1 || currentTime > end + 1;
    if (currentTime >= end && !isOutside) player.pause();
    if (isOutside || player.paused) player.ontimeupdate = null;
  };
  player.currentTime = start;
  player.play().catch(() => undefined);
}

/** If the page has changed since it was made, its files must not pass for what the page shows. */
export function Recording({ recording, player, name, isMade }: Editing & { name: string }): ReactNode {
  if (!recording) return null;
  const { outputs, cost } = recording;
  const words = isMade ? t.studio.current : t.studio.earlier;
  const saved = cost.saved > 0 && `${t.saved} ${money(cost.saved, cost.currency)}`;
  const hint = dotted(`${t.charged} ${money(cost.charged, cost.currency)}`, saved);
  const badge = <span className={`badge ${isMade ? "Succeeded" : "Uncertain"}`}>{words.badge}</span>;
  const audio = outputs[0] && fileAddress(outputs[0]);
  return (
    <Card title={t.studio.recording} hint={hint} tools={badge}>
      <div className="stack padded">
        <Troubles job={recording} />
        {audio && <audio ref={player} src={audio} controls preload="metadata" aria-label={t.studio.recording} />}
        <div className="choices">
          {outputs.map((output, at) => (
            <a key={output.url} href={fileAddress(output)} download={name + words.suffix + extensionOf(output)}>
              {at === 0 ? words.audio : words.subtitles}
            </a>
          ))}
        </div>
        {!isMade && <p className="muted">{t.studio.recordToUpdate}</p>}
      </div>
    </Card>
  );
}
