import { LIMITS } from "@onetake/contracts";
import pLimit, { type LimitFunction } from "p-limit";

/** Bounds what one tenant plays at once in this process, since each stream may hold a reply and an ffmpeg. */
export class Listeners {
  private readonly tenants = new Map<string, LimitFunction>();

  isFull(tenant: string): boolean {
    return (this.tenants.get(tenant)?.activeCount ?? 0) >= LIMITS.streamsPerTenant;
  }

  /** Waits for a place if the tenant has none. */
  async run<T>(tenant: string, play: () => Promise<T>): Promise<T> {
    const limit = this.tenants.get(tenant) ?? pLimit(LIMITS.streamsPerTenant);
    this.tenants.set(tenant, limit);
    return limit(play);
  }
}
