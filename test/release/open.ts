import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { download } from "../support/http.ts";
import { startService } from "../support/service.ts";
import { PUBLIC_URL } from "./accounts.ts";

export const dataOf = (format: number | string) => join(import.meta.dirname, `format-${format}`);
export const factsOf = (format: number | string) =>
  JSON.parse(readFileSync(join(dataOf(format), "facts.json"), "utf8"));

/** Today's service on a copy of a release's data, with no workers yet. */
export async function openReleased(format: number | string, options: Parameters<typeof startService>[0]) {
  const service = await startService({ ...options, data: dataOf(format), idle: true });
  // As after an upgrade that took five minutes.
  service.clock.aheadMs = Date.parse(factsOf(format).capturedAt) + 300_000 - Date.now();
  const follow = (link: string) => download(link.replace(PUBLIC_URL, service.url));
  async function expectWholeFiles({ outputs }) {
    for (const { url, sha256 } of outputs) {
      const bytes = await follow(url);
      expect(createHash("sha256").update(bytes).digest("hex")).toBe(sha256);
    }
  }
  return { service, follow, expectWholeFiles };
}
