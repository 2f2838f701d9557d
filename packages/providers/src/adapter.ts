import type { ImageModelEntry, Variables, VoiceEntry } from "@onetake/config";
import type {
  Checkpoint,
  Manner,
  MannerSupport,
  DoubtCause,
  Failure,
  ImageOrder,
  JobError,
  Medium,
  Order,
  ReferenceFields,
  SizeRules,
  SpeechOrder,
} from "@onetake/contracts";
import type { HttpReply, LateListening, Reservation } from "@onetake/net";
import type { z } from "zod";
import type { RotatingToken } from "./rotating-token.ts";
import type { Template } from "./templates/template.ts";

/** At least one file. `billedUnits` is the provider's own count of characters, if it gave one. */
export interface Delivered {
  kind: "delivered";
  files: Buffer[];
  /** The rest of the files, if the reply held some and linked to others. */
  urls?: string[];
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

/** A provider's reply as it came, so that it can be stored before anything reads it. */
export interface RawReply extends HttpReply {
  /** Why it is not whole, if it is not. */
  cut?: { reason: string; cause: DoubtCause };
}

export interface Replied {
  kind: "replied";
  reply: RawReply;
}

/** The look failed, and says nothing of the work. */
export interface Unreachable {
  kind: "unreachable";
  message: string;
  layer?: JobError["layer"];
}

/** News of work that may be paid for. Only `ended` can lead to a second purchase, so a failed look is never that. */
export type Progress =
  | Delivered
  | Accepted
  | { kind: "ended"; failure: Failure } // The provider says that the task is over, with no result.
  | Unreachable
  | { kind: "lost"; message: string }; // Paid for, and gone for good.

export interface Attempt {
  /** Epoch milliseconds after which nothing is sent, and an answer is awaited only as `late` says. */
  deadline: number;
  /** The same for each attempt at one purchase: letters, digits, `_` and `.`, under 60 characters. */
  idempotencyKey: string;
  /** This attempt's alone. */
  clientRequestId: string;
  late?: LateListening;
  /** For the generating request alone. Without one, that request dials for itself. */
  connection?: Pick<Reservation, "exchange">;
  /** The pictures that the order's `references` name, each a PNG or a JPEG. */
  references?: Buffer[];
  /** The one that the order names. */
  template?: Template;
  isPriced?: boolean;
  /** An earlier attempt with this `idempotencyKey` may have arrived. */
  isInDoubt?: boolean;
  /** The `connection` only records its request, and no other may be made. */
  isDryRun?: boolean;
  /** Is shown a good reply's body as it arrives. */
  onChunk?: (chunk: Buffer) => void;
}

/** One kind of request that may be billed. */
export interface Generation<Ordered extends Order> {
  /** Makes one generating request, never a second. */
  send: (order: Ordered, attempt: Attempt) => Promise<Replied | Outcome>;
  /** Takes at most `wanted` files. Makes no request, so a stored reply can be read again. Absent where `send` gives no reply. */
  read?: (reply: RawReply, wanted?: number, order?: Ordered) => Outcome;
  /** What `send` would do, where that is no request. */
  show?: (order: Ordered, attempt: Attempt) => string;
}

/** Epoch milliseconds, both included. */
export interface TimeSpan {
  from: number;
  to: number;
}

/** A result in a provider's history that nothing which can be seen of it tells from the order's. */
export interface Listing {
  id: string;
  /** As its reply would have given it. */
  traceId?: string;
  madeAt: number;
  checkpoint: Checkpoint;
  /** The settings that the history does not show to be the order's. */
  unseen: string[];
}

export interface History {
  /** Equal for orders whose results a search could take for each other. */
  likeness: (order: Order) => unknown;
  /** Lists all that may be the order's result, and whatever has `traceId`. */
  search: (order: Order, wanted: TimeSpan & { traceId?: string }, deadline: number) => Promise<Listing[] | Unreachable>;
}

export interface VoiceRules {
  template?: Template;
  /** The longest text that one call takes. */
  maxChars: number;
  /** Characters as the provider bills them; by default, code points. */
  billedChars?: (text: string) => number;
  /** Why this voice cannot read this text, as the rest of a sentence about the text. */
  objection?: (text: string) => string | undefined;
  /** The speed that the catalogue gives this voice, if the provider ignores it and we must apply it. */
  tempo?: number;
  /** Absent if the provider takes none. */
  manner?: Partial<MannerSupport> & {
    /** The voice's options for these, which are all among what it says that it takes. */
    toOptions: (wanted: Partial<Manner>) => Record<string, unknown>;
  };
  /** OpenAI's names that this voice answers to, unless the catalogue gives them to another. */
  aliases?: readonly string[];
}

export interface ImageRules {
  template?: Template;
  maxPromptChars: number;
  sizes: SizeRules;
  maxCount: number;
  /** Absent if the model takes no seed. */
  maxSeed?: number;
  /** Absent if the model takes none. */
  maxReferences?: number;
  needsReference?: boolean;
  referenceFields?: ReferenceFields;
  aliases?: readonly string[];
  objection?: (prompt: string) => string | undefined;
  /** If it is lower than `maxCount`. */
  maxCountWithReferences?: number;
  /** Given a reference, it answers with that picture, whatever size was ordered. */
  givesReferenceBack?: boolean;
}

export interface Speaking extends Generation<SpeechOrder> {
  rules: (voice: VoiceEntry, at: string) => VoiceRules;
  /** Takes the audio out of a reply that is still arriving. Absent for a vendor that does not stream. */
  readLive?: (body: AsyncIterable<Buffer>) => AsyncIterable<Buffer>;
  /** For a vendor that streams no WAV: the rate of the bare 16-bit mono samples that `send` asks for instead. */
  bareSampleRate?: number;
}

/**
 * `rules` runs at the start and in a reload, and throws a SetupError for an entry that the provider would refuse.
 * No method but `send` generates, and none rejects.
 */
export interface Adapter {
  tts?: Speaking;
  image?: Generation<ImageOrder> & { rules: (model: ImageModelEntry, at: string) => ImageRules };
  /** Asks after a task that `send` named, and takes at most `wanted` of its files. */
  poll?: (taskId: string, deadline: number, wanted?: number) => Promise<Progress>;
  history?: History;
  /** Shows the key to a route that is free. Undefined means that all is well. */
  ping?: (deadline: number) => Promise<Failure | undefined>;
  /** Sent with a download from the provider's own origin, and to no other. */
  downloadHeaders?: () => Record<string, string>;
  /** Takes out of a downloaded file what callers must not see. Rejects with a BrokenMediaError. */
  cleanDownload?: (file: Buffer) => Promise<Buffer>;
  /** For a vendor that replaces the key in its replies. */
  token?: RotatingToken;
  /** Sending the same `idempotencyKey` again cannot be billed again. */
  deduplicates?: boolean;
  /** It deduplicates only what it still remembers, so a person's resend is a new purchase. */
  forgetsRequests?: boolean;
}

/** What a provider needs to know of the catalogue around its entry. */
export interface Surroundings {
  variables: Variables;
  /** Where the catalogue's relative paths begin. */
  folder: string;
  /** The names of the options that this provider's voices and image models have. */
  optionNames: Record<Medium, string[]>;
}

export interface AdapterSetup extends Surroundings {
  type: string;
  /** With no slash at its end. Empty for a vendor that is not reached over HTTP. */
  baseUrl: string;
  /** Absent if the entry names none, and in the API, which only plans. */
  apiKey?: string;
  apiKeyEnv?: string;
  /** The entry's keys that are the vendor's own. The adapter checks their values. */
  settings: Record<string, unknown>;
  /** The entry's path in the catalogue, for errors. */
  at: string;
}

/** One `type` of provider. */
export interface Vendor {
  /** `local` takes no `baseUrl`; `required` has no default; a function gives the default. */
  address: "local" | "required" | ((settings: Record<string, unknown>, at: string) => string);
  /** Whether an entry at this address must have `apiKeyEnv`. By default it must. */
  needsKey?: (baseUrl: string) => boolean;
  /** The keys that it adds to a provider's entry. */
  settings?: z.ZodObject;
  /** Whether its orders name a template. `extraBody` means that an entry with that key has one. */
  templates?: "always" | "extraBody";
  /** Overrides a medium's default. */
  timeoutSeconds?: Partial<Record<Medium, number>>;
  open: (setup: AdapterSetup) => Adapter;
  starter: Starter;
  /** For a vendor with addresses and prices of its own in China. */
  chinaStarter?: Starter;
  /** For servers that speak this vendor's protocol, by the name that `onetake init` takes. */
  otherStarters?: Record<string, Starter>;
}

/** Commented YAML for `onetake init`: the entries under each heading, not indented. */
export interface Starter {
  provider: string;
  voices?: string;
  imageModels?: string;
  /** The provider's entry with its address in China, where nothing else differs there. */
  inChina?: string;
  /** The files that the entries name, by name. */
  files?: Record<string, string>;
}
