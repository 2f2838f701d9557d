import type { ImageModelEntry, ProviderEntry, VoiceEntry } from "@onetake/config";
import type { Checkpoint, ImageOrder, JobError, SizeRules, SpeechOrder } from "@onetake/contracts";

export type RefusalCode = Extract<
  JobError["code"],
  "provider_auth" | "provider_quota" | "provider_rejected" | "content_refused"
>;

/** Adapters classify what happened; only the ledger decides what follows from it. */
export type Failure = { message: string; layer?: "network"; traceId?: string } & (
  | { kind: "unavailable" } // It failed, and surely did not bill.
  | { kind: "throttled"; waitMs?: number }
  | { kind: "refused"; code: RefusalCode }
  | { kind: "unknown" } // It may have done, and billed, the work.
);

export type Outcome =
  | { kind: "delivered"; files: Buffer[]; billedUnits?: number; traceId?: string }
  | { kind: "accepted"; checkpoint: Checkpoint; waitMs: number; traceId?: string }
  | Failure;

export interface Attempt {
  /** Epoch milliseconds after which nothing is sent and no answer is awaited. */
  deadline: number;
  /** The same for each attempt at one purchase. */
  idempotencyKey: string;
}

export interface VoiceRules {
  /** The longest text that one call takes. */
  maxChars: number;
  /** Characters as the provider bills them; by default, code points. */
  billedChars?: (text: string) => number;
  /** Why this voice cannot read this text, as the rest of a sentence about the text. */
  objection?: (text: string) => string | undefined;
}

export interface ImageRules {
  maxPromptChars: number;
  sizes: SizeRules;
  maxCount: number;
  /** Absent if the model takes no seed. */
  maxSeed?: number;
  objection?: (prompt: string) => string | undefined;
}

/** `rules` is pure, runs at start, and throws a SetupError for an entry that the provider would refuse. */
export interface Adapter {
  speech?: {
    rules: (voice: VoiceEntry, at: string) => VoiceRules;
    send: (order: SpeechOrder, attempt: Attempt) => Promise<Outcome>;
  };
  image?: {
    rules: (model: ImageModelEntry, at: string) => ImageRules;
    send: (order: ImageOrder, attempt: Attempt) => Promise<Outcome>;
  };
  /** Sending the same `idempotencyKey` again cannot be billed again. */
  deduplicates?: boolean;
}

export interface AdapterSetup extends Pick<ProviderEntry, "baseUrl"> {
  /** The entry's keys that are the vendor's own. */
  settings: Record<string, unknown>;
  /** The entry's path in the catalogue, for errors. */
  at: string;
}

export type AdapterFactory = (setup: AdapterSetup) => Adapter;
