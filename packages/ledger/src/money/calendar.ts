import { type Budget, DAY_MS } from "@onetake/contracts";

/** A date such as 2026-12-31, in the catalogue's time zone. */
export type Day = string;

/** Gives the day that an instant falls on. */
export function calendarFor(timeZone: string): (instant: number) => Day {
  // Canada writes its dates as ISO 8601 does.
  const format = new Intl.DateTimeFormat("en-CA", { timeZone, year: "numeric", month: "2-digit", day: "2-digit" });
  // Formatting is slow, and no zone's day turns within a minute.
  let last = { minute: NaN, day: "" };
  return (instant) => {
    const minute = Math.floor(instant / 60_000);
    if (minute !== last.minute) last = { minute, day: format.format(instant) };
    return last.day;
  };
}

export const countDays = (from: Day, to: Day): number => (Date.parse(to) - Date.parse(from)) / DAY_MS + 1;

const addDays = (day: Day, count: number): Day => new Date(Date.parse(day) + count * DAY_MS).toISOString().slice(0, 10);

export const daysBetween = (from: Day, to: Day): Day[] =>
  Array.from({ length: countDays(from, to) }, (_, at) => addDays(from, at));

/** A week begins on Monday. */
export function startOf(period: Budget["period"], today: Day): Day {
  if (period === "month") return `${today.slice(0, 8)}01`;
  return period === "week" ? addDays(today, -((new Date(today).getUTCDay() + 6) % 7)) : today;
}
