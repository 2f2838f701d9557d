import { LIMITS } from "@onetake/contracts";
import { hasSettled, type Job, type JobWithInput } from "@onetake/ledger";
import { headerOf, type Response } from "./messages.ts";
import type { RouteRequest } from "./route.ts";

export function hangUpSignal(response: Response): AbortSignal {
  const hangUp = new AbortController();
  response.once("close", () => response.writableFinished || hangUp.abort());
  return hangUp.signal;
}

/** Honours `Prefer: wait=N` (RFC 7240), and our own `settled`. A caller who hangs up ends the wait, never the job. */
export async function waitAsPreferred(
  { context, request, response }: RouteRequest,
  found: JobWithInput,
): Promise<JobWithInput> {
  const preferences = headerOf(request, "prefer") ?? "";
  const asked = /(?:^|[,;])\s*wait\s*=\s*"?(\d+)/i.exec(preferences)?.[1];
  if (!asked) return found;
  const seconds = Math.min(Number(asked), LIMITS.waitSeconds);
  const untilSettled = /(?:^|[,;])\s*settled\s*(?:$|[,;])/i.test(preferences);
  response.setHeader("Preference-Applied", `wait=${seconds}${untilSettled ? ", settled" : ""}`);
  const isReady = (job: Job): boolean => (untilSettled ? hasSettled(job) : job.status !== "Pending");
  if (isReady(found.job)) return found;
  return context.watcher.wait(found, { isReady, ms: seconds * 1_000, signal: hangUpSignal(response) });
}
