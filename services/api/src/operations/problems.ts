import { Problem } from "@onetake/contracts";
import { isRedisOutage } from "@onetake/redis";
import { StorageError } from "@onetake/storage";
import type { Logger } from "pino";
import { StreamBroken } from "./streams/call-sound.ts";

const REPEAT = "Repeat the request with the same requestId; it cannot make a second job.";

/** Whatever was thrown, as something to tell the caller. */
export function toProblem(error: unknown, log: Logger): Problem {
  if (error instanceof Problem) return error;
  if (error instanceof StreamBroken)
    return new Problem("unavailable", `${error.message} Ask again; that buys nothing.`);
  if (isRedisOutage(error)) return new Problem("unavailable", `Redis is down, slow or full. ${REPEAT}`);
  // Express marks what is wrong with a request itself, such as a broken escape in its path.
  const { status = 500, message } = error as Error & { status?: number };
  if (status >= 400 && status < 500)
    return new Problem("invalid_request", `The request could not be read: ${message}.`);
  log.error({ err: error }, "request failed");
  if (error instanceof StorageError) return new Problem("unavailable", `Storage is failing. ${REPEAT}`);
  return new Problem("internal", `Something went wrong on our side, and is in the log. ${REPEAT}`);
}
