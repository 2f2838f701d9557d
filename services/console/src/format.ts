import type { Budget, Receipt } from "@onetake/contracts";
import { VIEWS } from "@onetake/kinds/views";
import { language, t } from "./words/index.ts";

/** Down to the millionth, so that nothing with a price shows as 0.00. */
export const money = (amount: number, currency: string): string =>
  `${amount.toLocaleString(language, { minimumFractionDigits: 2, maximumFractionDigits: 6 })}\u00a0${currency}`;

export const moment = (time: string): string =>
  new Date(time).toLocaleString(language, {
    month: "short",
    day: "numeric",
    hour: "2-digit",
    minute: "2-digit",
    second: "2-digit",
    hourCycle: "h23",
  });

export const shortDay = (day: string): string =>
  new Date(day).toLocaleDateString(language, { month: "short", day: "numeric", timeZone: "UTC" });

export function budgetText({ period, maxCost, maxJobs }: Budget, currency: string): string {
  const caps = [maxCost !== undefined && money(maxCost, currency), maxJobs !== undefined && t.jobCount(maxJobs)];
  return `${t.periods[period]} · ${caps.filter(Boolean).join(" · ")}`;
}

/** The words that were to be spoken or drawn. */
export function wordsOf({ kind, input }: Receipt): string {
  const words = input?.[VIEWS[kind].wordsField];
  return typeof words === "string" ? words : t.events.deleted;
}

/** Voices or models as the choices of a list. */
export const described = (entries: { id: string; description?: string }[]): Record<string, string> =>
  Object.fromEntries(entries.map(({ id, description }) => [id, description ? `${id} · ${description}` : id]));
