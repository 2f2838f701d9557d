import { DAY_MS, type Instant } from "@onetake/contracts";
import type { WorkerContext } from "./context.ts";

const LONGEST_REST_MS = 60 * 60_000;

/** Removes the uploaded files that nobody has used for as long as files are kept. */
export class UploadExpiry {
  private lastRunAt: Instant = -Infinity;

  constructor(private readonly context: WorkerContext) {}

  /** It reads every upload's record, so most calls do nothing. */
  async runIfDue(): Promise<void> {
    const { access, catalogue, now } = this.context;
    const days = catalogue.retention.filesDays ?? catalogue.retention.jobsDays;
    if (days === undefined) return;
    const keptMs = days * DAY_MS;
    if (Math.abs(now() - this.lastRunAt) < Math.min(keptMs / 10, LONGEST_REST_MS)) return;
    this.lastRunAt = now();
    for (const tenant of await access.tenants()) await this.expire(tenant, now() - keptMs);
  }

  private async expire(tenant: string, cutoff: Instant): Promise<void> {
    const { ledger, storage } = this.context;
    for await (const upload of ledger.uploads.each(tenant)) {
      if (upload.usedAt > cutoff || !(await ledger.uploads.beginExpiry(tenant, upload))) continue;
      await storage.remove(upload.name);
      await ledger.uploads.remove(tenant, upload);
    }
  }
}
