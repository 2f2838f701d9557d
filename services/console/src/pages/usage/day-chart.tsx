import { DAY_MS, type Usage } from "@onetake/contracts";
import type { ReactNode } from "react";
import { money, shortDay } from "../../format.ts";
import { t } from "../../words/index.ts";

export function DayChart({ usage: { from, to, rows, currency } }: { usage: Usage }): ReactNode {
  const length = (Date.parse(to) - Date.parse(from)) / DAY_MS + 1;
  const days = Array.from({ length }, (_, index) => {
    const day = new Date(Date.parse(from) + index * DAY_MS).toISOString().slice(0, 10);
    const sum = (figure: "charged" | "reserved"): number =>
      rows.reduce((total, row) => total + (row.day === day ? row[figure] : 0), 0);
    return { day, charged: sum("charged"), reserved: sum("reserved") };
  });
  const peak = Math.max(...days.map(({ charged, reserved }) => charged + reserved));
  const height = (amount: number): string => `${peak && (100 * amount) / peak}%`;
  return (
    <div className="padded">
      <p className="muted">{money(peak, currency)}</p>
      <div className="chart">
        {days.map(({ day, charged, reserved }) => {
          const label = `${shortDay(day)} · ${t.charged} ${money(charged, currency)} · ${t.reserved} ${money(reserved, currency)}`;
          return (
            <div key={day} role="img" aria-label={label} title={label}>
              <span className="reserved" style={{ height: height(reserved) }} />
              <span className="charged" style={{ height: height(charged) }} />
            </div>
          );
        })}
      </div>
      <p className="spread muted">
        <span>{shortDay(from)}</span>
        <span className="legend">
          <i className="charged" /> {t.charged} <i className="reserved" /> {t.reserved}
        </span>
        <span>{shortDay(to)}</span>
      </p>
    </div>
  );
}
