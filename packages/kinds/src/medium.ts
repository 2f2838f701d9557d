import type { ModelList, Order, PricedOrder, StoredFile, Warning } from "@onetake/contracts";
import type { Inspected } from "./files.ts";

/** Where a file comes from, and whose it is. */
export interface Provenance {
  source: "provider" | "storage";
  tenant: string;
  /** The multiple of a usual speed that the order's options ask for. */
  speed: number;
}

/** What a worker needs to know to accept a provider's files, whichever kind of job ordered them. */
export interface MediumRules<Ordered extends Order> {
  /** The entries that make this medium. */
  offeredIn(models: ModelList): unknown[];
  /** What `inspect` must do for these files. A sender reads headers, and leaves the rest to a worker. */
  workToInspect(files: Buffer[]): "headers" | "decoding" | "ffmpeg";
  /**
   * Throws BrokenMediaError unless the file is whole. A file from a provider may come back mended. One from storage is
   * only measured, so that what is said of it is true of the bytes that are there. Throws BadAudioError for a provider's
   * file that is whole and cannot say its text.
   */
  inspect(order: Ordered, bytes: Buffer, provenance: Provenance): Promise<Inspected>;
  /** `counted` is the provider's own count, if it gave one. Undefined means the estimate. */
  billedUnits(order: Ordered, fileCount: number, counted?: number): number | undefined;
  warningsFor(call: PricedOrder & { order: Ordered }, files: StoredFile[]): Warning[];
}
