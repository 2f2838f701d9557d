import { LIMITS } from "@onetake/contracts";
import pLimit, { type LimitFunction } from "p-limit";

/**
 * Bounds how much of one kind of heavy work a tenant, and all tenants together, have under way in this process. Only work
 * that is within its tenant's bound joins the common line, so one tenant's backlog is never ahead of another's request.
 */
export class TenantLimit {
  private readonly tenants = new Map<string, LimitFunction>();
  private readonly common: LimitFunction;

  constructor(
    private readonly atOnce: number,
    inAll = Infinity,
  ) {
    this.common = pLimit(inAll);
  }

  isFull(tenant: string): boolean {
    return (this.tenants.get(tenant)?.activeCount ?? 0) >= this.atOnce;
  }

  /** Waits for a place if there is none. Work whose `signal` has aborted by then is not begun. */
  run<T>(tenant: string, work: () => Promise<T>, signal?: AbortSignal): Promise<T> {
    const limit = this.tenants.get(tenant) ?? pLimit(this.atOnce);
    this.tenants.set(tenant, limit);
    const unlessOver = (next: () => Promise<T>) => (): Promise<T> => {
      signal?.throwIfAborted();
      return next();
    };
    return limit(unlessOver(() => this.common(unlessOver(work))));
  }
}

type Work = "streams" | "liveSpeech" | "encoders" | "uploads" | "decoding" | "pictures" | "drafts";

export const tenantLimits = (): Record<Work, TenantLimit> => ({
  // Each may hold a provider's reply. They are counted apart, so that a backlog at the OpenAI front refuses no player.
  streams: new TenantLimit(LIMITS.streamsPerTenant),
  liveSpeech: new TenantLimit(LIMITS.streamsPerTenant),
  // Answers that pass through ffmpeg. A tenant that has all of the above still has room to convert finished audio.
  encoders: new TenantLimit(2 * LIMITS.streamsPerTenant + 20, 400),
  // Each holds up to 50 MB. The rest wait with their bodies unread.
  uploads: new TenantLimit(3),
  decoding: new TenantLimit(1, 4),
  // sharp converts one picture at a time, so tenants take turns at it.
  pictures: new TenantLimit(1),
  // Each may convert audio and pictures.
  drafts: new TenantLimit(1, 4),
});
