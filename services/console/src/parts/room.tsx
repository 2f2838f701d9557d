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
      {STORES.map((store) => (
        <Row key={store} className="wrapping" title={t.room[store]} note={!room[store] && t.room.unknown}>
          {room[store] && (
            <Meter value={room[store].usedBytes} max={room[store].limitBytes} isHigh={room[store].isLow}>
              <span className="muted">{`${formatBytes(room[store].usedBytes)} / ${formatBytes(room[store].limitBytes)}`}</span>
            </Meter>
          )}
        </Row>
      ))}
    </List>
  );
}
