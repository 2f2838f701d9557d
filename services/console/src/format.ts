import type { Budget, Receipt } from "@onetake/contracts";
import { VIEWS } from "@onetake/kinds/views";
import { language, t, viewLanguage } from "./words/index.ts";

/** A format takes far longer to make than to use, and a list may have thousands of sums and times. */
const moneyFormats: Intl.NumberFormat[] = [];

const MOMENT_FORMAT = new Intl.DateTimeFormat(language, {
  month: "short",
  day: "numeric",
  hour: "2-digit",
  minute: "2-digit",
  second: "2-digit",
  hourCycle: "h23",
});

/** Down to the millionth, so that nothing with a price shows as 0.00. */
export function money(amount: number, currency: string, decimals = 2): string {
  const digits = { minimumFractionDigits: decimals, maximumFractionDigits: 6 };
  const format = (moneyFormats[decimals] ??= new Intl.NumberFormat(language, digits));
  return `${format.format(amount)}\u00a0${currency}`;
}

/** How many decimals the amounts of one column need for their points to line up. */
export const decimalsFor = (amounts: number[]): number =>
  amounts.reduce((most, amount) => Math.max(most, amount.toFixed(6).replace(/^.*\.|0+$/g, "").length), 2);

export const moment = (time: string): string => MOMENT_FORMAT.format(new Date(time));

export const shortDay = (day: string): string =>
  new Date(day).toLocaleDateString(language, { month: "short", day: "numeric", timeZone: "UTC" });

export function budgetText({ period, maxCost, maxJobs }: Budget, currency: string): string {
  const caps = [maxCost !== undefined && money(maxCost, currency), maxJobs !== undefined && t.jobCount(maxJobs)];
  return dotted(t.periods[period], ...caps);
}

/** The words that were to be spoken or drawn. */
export function wordsOf({ kind, input, expiredAt }: Receipt): string {
  const words = input?.[VIEWS[kind].wordsField];
  return typeof words === "string" ? words : expiredAt ? t.expired : t.events.deleted;
}

/** The rest of what a job buys, as labelled values. */
export function orderOf({ kind, input }: Receipt): string[] {
  const textOf = (value: unknown): string =>
    typeof value !== "object"
      ? `${(value as string | undefined) ?? ""}`
      : Object.entries(value ?? {})
          .map(([name, each]) => (Array.isArray(value) ? textOf(each) : `${name} → ${textOf(each) || "–"}`))
          .join(", ");
  return Object.entries(VIEWS[kind].orderFields).flatMap(([field, names]) => {
    const value = input?.[field];
    const [name, text] = [names[viewLanguage], value === names.usual ? "" : textOf(value)];
    return value === true ? name : text ? t.labelled(name, text) : [];
  });
}

/** Voices or models as the choices of a list. */
export const described = (entries: { id: string; description?: string }[]): Record<string, string> =>
  Object.fromEntries(entries.map(({ id, description }) => [id, description ? `${id} · ${description}` : id]));

export const named = (entries: { name: string }[]): Record<string, string> =>
  Object.fromEntries(entries.map(({ name }) => [name, name]));

/** Facts on one line, less those that are missing. */
export const dotted = (...facts: unknown[]): string => facts.filter(Boolean).join(" · ");
