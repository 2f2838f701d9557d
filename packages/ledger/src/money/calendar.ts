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

export const addDays = (day: Day, count: number): Day =>
  new Date(Date.parse(day) + count * DAY_MS).toISOString().slice(0, 10);

/** Each admission asks for the days of its budgets' periods, and formatting them is slow. */
const spans = new Map<string, readonly Day[]>();
const SPANS_KEPT = 16;

export function daysBetween(from: Day, to: Day): readonly Day[] {
  const days = spans.get(from + to) ?? Array.from({ length: countDays(from, to) }, (_, at) => addDays(from, at));
  if (spans.size >= SPANS_KEPT) spans.clear();
  spans.set(from + to, days);
  return days;
}

/** A week begins on Monday. */
export function startOf(period: Budget["period"], today: Day): Day {
  if (period === "month") return `${today.slice(0, 8)}01`;
  return period === "week" ? addDays(today, -((new Date(today).getUTCDay() + 6) % 7)) : today;
}

/** As in 2026-12. */
export const monthOf = (day: Day): string => day.slice(0, 7);

export const monthsBetween = (from: Day, to: Day): string[] => [...new Set(daysBetween(from, to).map(monthOf))];
