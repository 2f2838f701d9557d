const MINUTE = 60_000;
const HOUR = 60 * MINUTE;

/** How long paid work is fetched, stored or assembled again before the job fails. */
export const RESULT_PATIENCE_MS = HOUR;

/** How long a job may keep calls unsent. */
export const SEND_WITHIN_MS = 24 * HOUR;

/** The waits between ten tries of a webhook, which add up to three days. */
const WEBHOOK_WAITS_MS = [5_000, MINUTE, 10 * MINUTE, HOUR, 3 * HOUR, 8 * HOUR, 12 * HOUR, 24 * HOUR, 24 * HOUR];

/** As Standard Webhooks advises: 410 says to stop, and 429, 502 and 504 to slow down. Undefined if there is no next try. */
export function webhookWaitMs(triesBefore: number, status = 0, askedMs?: number): number | undefined {
  const planned = WEBHOOK_WAITS_MS[triesBefore];
  if (planned === undefined || status === 410) return undefined;
  return Math.max(planned, Math.min(askedMs ?? ([429, 502, 504].includes(status) ? MINUTE : 0), 24 * HOUR));
}
