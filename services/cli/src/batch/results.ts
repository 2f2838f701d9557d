import type { Receipt } from "@onetake/contracts";
import type { Item } from "./items.ts";

/** A line of the manifest, and of `--json`. */
export interface RowResult {
  row: number;
  name: string;
  /** Set once the file is in the folder. */
  file?: string;
  status: Receipt["status"];
  message?: string;
  nextAction?: Receipt["nextAction"];
  duration?: number;
  width?: number;
  height?: number;
  /** Of rows that share a job, only the first shows its charge, so that the column adds up. */
  charged?: number;
  currency?: string;
  jobId?: string;
  requestId: string;
  sha256?: string;
  text?: string;
  voice?: string;
  prompt?: string;
  title?: string;
}

/** What is known of one job so far. */
export interface Outcome {
  receipt?: Receipt;
  /** Why the service would not start it, or start it again. */
  refusal?: string;
}

/** What became of one row's file. */
export type SavedFile =
  | (Pick<RowResult, "sha256" | "message" | "nextAction"> & { file: string })
  | { status: "Failed"; message: string; nextAction?: undefined };

export function resultsOf(
  items: Item[],
  outcomes: Map<string, Outcome>,
  deliveries: Map<Item, SavedFile>,
): RowResult[] {
  const counted = new Set<string>();
  return items.map((item) => {
    const { row, stem, request } = item;
    const { receipt, refusal } = outcomes.get(request.requestId) ?? {};
    const { duration, width, height, sha256 } = receipt?.outputs[0] ?? {};
    const isRepeat = counted.has(request.requestId);
    counted.add(request.requestId);
    const notes = [receipt?.error?.message, refusal, ...(receipt?.warnings.map(({ message }) => message) ?? [])];
    return {
      row,
      name: stem,
      status: receipt?.status ?? "Failed",
      message: notes.filter(Boolean).join(" ") || undefined,
      nextAction: refusal ? undefined : receipt?.nextAction,
      duration,
      width,
      height,
      charged: isRepeat ? 0 : receipt?.cost.charged,
      currency: receipt?.cost.currency,
      jobId: receipt?.id,
      requestId: request.requestId,
      sha256,
      // A converted picture has a hash of its own.
      ...deliveries.get(item),
      ...(request.kind === "speech"
        ? { text: request.text, voice: request.voiceId }
        : { prompt: request.prompt, title: request.title }),
    };
  });
}
