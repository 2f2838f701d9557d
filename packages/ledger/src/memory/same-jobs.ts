/** Finds the job that has asked for the same thing before, whatever its requestId. */
import { hash } from "node:crypto";
import type { Commands } from "@onetake/redis";
import { isEmptied, type Job } from "../records.ts";
import { KEYS } from "../redis-keys.ts";

/** Only someone who has the file can work this out, so it tells nobody else what the job said. */
export const savedFileField = (contentHash: string, sha256: string): string =>
  hash("sha256", contentHash + sha256, "base64url").slice(0, 15);

/**
 * A job that loses its files has no answer left to give. Its caller may still have them, and must be able to learn that
 * they are the right ones.
 */
export function writeLoss(commands: Commands, before: Job, after: Job): void {
  const { tenant, requestId, contentHash, project, status, outputs: [output] = [] } = before;
  if (!contentHash || !isEmptied(after)) return;
  commands.add("DEL", KEYS.quoted(tenant, contentHash));
  commands.add("ZREM", KEYS.undelivered(contentHash), requestId);
  if (project !== undefined && status === "Succeeded" && output)
    commands.join("HSET", KEYS.savedFiles(tenant), savedFileField(contentHash, output.sha256), requestId);
}
