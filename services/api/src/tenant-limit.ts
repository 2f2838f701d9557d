import { LIMITS } from "@onetake/contracts";
import pLimit, { type LimitFunction } from "p-limit";

/** Bounds how much of one kind of heavy work a tenant has under way in this process. */
export class TenantLimit {
  private readonly tenants = new Map<string, LimitFunction>();

  constructor(private readonly atOnce: number) {}

  isFull(tenant: string): boolean {
    return (this.tenants.get(tenant)?.activeCount ?? 0) >= this.atOnce;
  }

  /** Waits for a place if the tenant has none. */
  run<T>(tenant: string, work: () => Promise<T>): Promise<T> {
    const limit = this.tenants.get(tenant) ?? pLimit(this.atOnce);
    this.tenants.set(tenant, limit);
    return limit(work);
  }
}

export const tenantLimits = (): Record<"streams" | "openAiSpeech" | "uploads" | "drafts", TenantLimit> => ({
  // Each may hold a reply and an ffmpeg. They are counted apart, so that a backlog at the OpenAI front refuses no player.
  streams: new TenantLimit(LIMITS.streamsPerTenant),
  openAiSpeech: new TenantLimit(LIMITS.streamsPerTenant),
  // Each holds up to 50 MB. The rest wait with their bodies unread.
  uploads: new TenantLimit(3),
  // Each may convert audio and pictures.
  drafts: new TenantLimit(1),
});
