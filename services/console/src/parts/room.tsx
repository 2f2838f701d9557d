import { formatBytes, type Rooms, type Summary } from "@onetake/contracts";
import type { ReactNode } from "react";
import { t } from "../words/index.ts";
import { Meter } from "./basics.tsx";
import { List, Row } from "./lists.tsx";
import { Caution } from "./messages.tsx";

const STORES = ["redis", "disk"] as const;

export function RoomWarnings({ room }: { room: Rooms }): ReactNode {
  return STORES.map((store) => {
    const { isLow, usedBytes = 0, limitBytes = 0 } = room[store] ?? {};
    return (
      isLow && <Caution key={store}>{t.room.low[store](formatBytes(Math.max(limitBytes - usedBytes, 0)))}</Caution>
    );
  });
}

export function RoomCard({ summary: { room, retention } }: { summary: Summary }): ReactNode {
  const periods = (["piecesDays", "filesDays", "jobsDays"] as const).flatMap((name) => {
    const days = retention[name];
    return days === undefined ? [] : t.room[name](days);
  });
  return (
    <List title={t.room.title} hint={periods.join(" ") || t.room.noRetention}>
      {STORES.map((store) => {
        const space = room[store];
        return (
          <Row key={store} className="wrapping" title={t.room[store]} note={!space && t.room.unknown}>
            {space && (
              <Meter value={space.usedBytes} max={space.limitBytes} isHigh={space.isLow}>
                <span className="muted">{`${formatBytes(space.usedBytes)} / ${formatBytes(space.limitBytes)}`}</span>
              </Meter>
            )}
          </Row>
        );
      })}
    </List>
  );
}
