import type { ReplyHeaders } from "./exchange.ts";

const NUMBER = /^\d+(\.\d+)?$/;
/** `Date.parse` finds a date in nearly anything, "-5" included. */
const HTTP_DATE = /^[A-Za-z]+, .+ GMT$/;

/** How long a reply asks us to wait, if it says. The caller sets its own cap. */
export function retryAfterMs(headers: ReplyHeaders): number | undefined {
  const milliseconds = headers["retry-after-ms"]?.trim() ?? "";
  if (NUMBER.test(milliseconds)) return Math.ceil(Number(milliseconds));

  const secondsOrDate = headers["retry-after"]?.trim() ?? "";
  if (NUMBER.test(secondsOrDate)) return Math.ceil(Number(secondsOrDate) * 1000);

  const date = HTTP_DATE.test(secondsOrDate) ? Date.parse(secondsOrDate) : NaN;
  return Number.isNaN(date) ? undefined : Math.max(0, date - Date.now());
}
