import type { ImageModelEntry, VoiceEntry } from "@onetake/config";
import type { Checkpoint, ImageOrder, JobError, Order, SizeRules, SpeechOrder } from "@onetake/contracts";
import type { RotatingToken } from "./rotating-token.ts";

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

/** At least one file. `billedUnits` is the provider's own count of characters, if it gave one. */
export interface Delivered {
  kind: "delivered";
  files: Buffer[];
  billedUnits?: number;
  traceId?: string;
}

/** A checkpoint with `urls` is downloaded; one with only a `taskId` is polled after `waitMs`. */
export interface Accepted {
  kind: "accepted";
  checkpoint: Checkpoint;
  waitMs: number;
  traceId?: string;
}

export type Outcome = Delivered | Accepted | Failure;

/** News of work that may be paid for. Only `ended` can lead to a second purchase, so a failed look is never that. */
export type Progress =
  | Delivered
  | Accepted
  | { kind: "ended"; failure: Exclude<Failure, { kind: "throttled" }> } // The provider says that the task is over, with no result.
  | { kind: "unreachable"; message: string; layer?: "network" } // The look failed, and says nothing of the task.
  | { kind: "lost"; message: string }; // Paid for, and gone for good.

export interface Attempt {
  /** Epoch milliseconds after which nothing is sent and no answer is awaited. */
  deadline: number;
  /** The same for each attempt at one purchase: letters, digits, `_` and `.`, under 60 characters. */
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

/**
 * `rules` is pure, runs at start, and throws a SetupError for an entry that the provider would refuse.
 * `send` makes one generating request, never a second. No other method generates, and none rejects.
 */
export interface Adapter {
  speech?: {
    rules: (voice: VoiceEntry, at: string) => VoiceRules;
    send: (order: SpeechOrder, attempt: Attempt) => Promise<Outcome>;
  };
  image?: {
    rules: (model: ImageModelEntry, at: string) => ImageRules;
    send: (order: ImageOrder, attempt: Attempt) => Promise<Outcome>;
  };
  /** Asks after a task that `send` named. */
  poll?: (taskId: string, deadline: number) => Promise<Progress>;
  /** Searches the provider's history for a request, sent within `window`, whose reply was lost. Only a sole match counts. */
  search?: (order: Order, window: { from: number; to: number }, deadline: number) => Promise<Progress | undefined>;
  /** Shows the key to a route that is free. Undefined means that all is well. */
  ping?: (deadline: number) => Promise<Failure | undefined>;
  /** Sent with a download from the provider's own origin, and to no other. */
  downloadHeaders?: () => Record<string, string>;
  /** For a vendor that replaces the key in its replies. */
  token?: RotatingToken;
  /** Sending the same `idempotencyKey` again cannot be billed again. */
  deduplicates?: boolean;
}

export interface AdapterSetup {
  /** With no slash at its end. Empty for a vendor that is not reached over HTTP. */
  baseUrl: string;
  /** Absent if the entry names none, and in the API, which only plans. */
  apiKey?: string;
  /** The entry's keys that are the vendor's own. The adapter refuses those that it does not know. */
  settings: Record<string, unknown>;
  /** The entry's path in the catalogue, for errors. */
  at: string;
}

/** One `type` of provider. */
export interface Vendor {
  /** `local` takes no `baseUrl`; `required` has no default; a function gives the default. */
  address: "local" | "required" | ((settings: Record<string, unknown>, at: string) => string);
  /** Whether an entry at this address must have `apiKeyEnv`. */
  needsKey: (baseUrl: string) => boolean;
  /** Overrides the default for speech. */
  speechTimeoutSeconds?: number;
  open: (setup: AdapterSetup) => Adapter;
  /** Commented YAML for `onetake init`: the entries under each heading, not indented. */
  starter: { provider: string; voices?: string; imageModels?: string };
}
