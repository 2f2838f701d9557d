import { LIMITS } from "@onetake/contracts";
import type { JobWithInput } from "@onetake/ledger";
import type { Response } from "express";
import type { RouteRequest } from "./route.ts";

export function hangUpSignal(response: Response): AbortSignal {
  const hangUp = new AbortController();
  response.once("close", () => response.writableFinished || hangUp.abort());
  return hangUp.signal;
}

/** Honours `Prefer: wait=N` (RFC 7240). A caller who hangs up ends the wait, never the job. */
export async function waitAsPreferred(
  { context, request, response }: RouteRequest,
  found: JobWithInput,
): Promise<JobWithInput> {
  const asked = /(?:^|[,;])\s*wait\s*=\s*"?(\d+)/i.exec(request.get("prefer") ?? "")?.[1];
  if (!asked) return found;
  const seconds = Math.min(Number(asked), LIMITS.waitSeconds);
  response.set("Preference-Applied", `wait=${seconds}`);
  return context.watcher.wait(found, {
    isReady: (job) => job.status !== "Pending",
    ms: seconds * 1_000,
    signal: hangUpSignal(response),
  });
}
