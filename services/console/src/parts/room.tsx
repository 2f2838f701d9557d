import { formatBytes, type Rooms, type Summary } from "@onetake/contracts";
import type { ReactNode } from "react";
import { t } from "../words/index.ts";
import { Card } from "./basics.tsx";

const STORES = ["redis", "disk"] as const;

export function RoomWarnings({ room }: { room: Rooms }): ReactNode {
  return STORES.map((store) => {
    const { isLow, usedBytes = 0, limitBytes = 0 } = room[store] ?? {};
    return (
      isLow && (
        <p key={store} className="notice" role="alert">
          {t.room.low[store](formatBytes(Math.max(limitBytes - usedBytes, 0)))}
        </p>
      )
    );
  });
}

export function RoomCard({ summary: { room, retention } }: { summary: Summary }): ReactNode {
  const periods = (["piecesDays", "filesDays", "jobsDays"] as const).flatMap((name) => {
    const days = retention[name];
    return days === undefined ? [] : t.room[name](days);
  });
  return (
    <Card title={t.room.title} hint={periods.join(" ") || t.room.noRetention}>
      <ul>
        {STORES.map((store) => {
          const space = room[store];
          return (
            <li key={store} className="row wrapping">
              <span className="grow">{t.room[store]}</span>
              {space ? (
                <label className="meter grow">
                  <span className="muted">{`${formatBytes(space.usedBytes)} / ${formatBytes(space.limitBytes)}`}</span>
                  <progress
                    value={space.usedBytes}
                    max={space.limitBytes}
                    className={space.isLow ? "nearly-spent" : undefined}
                  />
                </label>
              ) : (
                <span className="muted grow">{t.room.unknown}</span>
              )}
            </li>
          );
        })}
      </ul>
    </Card>
  );
}
