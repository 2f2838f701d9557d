import { z } from "zod";
import { canonicalJson } from "./canonical-json.ts";
import type { Micros } from "./money.ts";
import type { Output, Suspect, TurnTime } from "./receipt.ts";
import type { AudioFormat } from "./requests.ts";
import type { Instant } from "./time.ts";

/** What a provider makes. Several kinds of job may use one medium. */
export const Medium = z.enum(["tts", "image"]);
export type Medium = z.infer<typeof Medium>;

/** One provider's work in one medium: the unit that has a queue and limits. */
export interface Lane {
  provider: string;
  medium: Medium;
}

interface OrderBase extends Lane {
  model?: string;
  options?: Record<string, unknown>;
  /** The digest of the request, workflow and sample that the catalogue describes for it. */
  template?: string;
}

export interface SpeechOrder extends OrderBase {
  medium: "tts";
  voice: string;
  voiceVersion: string;
  text: string;
  /** If the provider answers in another format, its file is converted. */
  format: AudioFormat;
}

export interface ImageOrder extends OrderBase {
  medium: "image";
  prompt: string;
  width: number;
  height: number;
  count: number;
  seed?: number;
  /** What was asked of another model, and this one cannot take. It is not sent, and only tells two retakes apart. */
  forgone?: string;
  /** The SHA-256 of each picture to work from. The job has its own copies. */
  references?: string[];
  /** Where they go in the input of a model that the vendor's API does not describe. */
  referenceFields?: ReferenceFields;
}

/** One field for all the pictures as a list, or a field for each. */
export type ReferenceFields = { list: string } | { each: string[] };

/** All that one call asks of a provider. It is fixed at admission, so editing the catalogue changes no queued job. */
export type Order = SpeechOrder | ImageOrder;

export type OrderOf<M extends Medium> = Extract<Order, { medium: M }>;

export interface PricedOrder {
  order: Order;
  /** The catalogue's voice or image model, by which usage lists it. */
  entryId?: string;
  /** Characters as the provider bills them, or images. */
  units: number;
  /** Millionths per unit; may be a fraction. */
  unitPrice: number;
  /** In a dialogue: the turn, from 1, and who speaks it. */
  turn?: number;
  role?: string;
  /** Seconds of silence before it, besides the gap between turns. Inside a paragraph it is negative, to shorten that gap. */
  pauseBefore?: number;
  /** The speed that we give the audio ourselves, because the provider cannot. */
  tempo?: number;
  /** The text as it was written, if the order's has pronunciations put in. Empty if an earlier call holds it. */
  written?: string;
  /** The order's options hold the request's manner, and not only the catalogue's settings. */
  hasDelivery?: boolean;
  /** We chose the picture's size, and fit it to the size that was asked for. */
  isFitted?: boolean;
}

/** Rounds up, so that nothing with a price is ever free. The first rounding sheds floating-point dust. */
export const priceOf = (units: number, unitPrice: number): Micros =>
  Math.ceil(Math.round(units * unitPrice * 1e6) / 1e6);

/** A file in storage, as a receipt will describe it. */
export type StoredFile = Omit<Output, "url"> & { name: string; turnTimes?: TurnTime[]; suspect?: Suspect[] };

export const isSuspect = ({ files }: { files?: StoredFile[] }): boolean => files?.[0]?.suspect !== undefined;

/** Where a call is: its job, and its place in that job. */
export interface CallPlace {
  jobId: string;
  index: number;
}

/** What one purchase of a call gave. Other jobs get it as a copy, which is the same reading still. */
export interface Reading {
  files: StoredFile[];
  /** When it was bought. */
  readAt: Instant;
  /** The name that its first file had in the job which bought it. */
  origin: string;
}

/** A call that comes with a reading is reused from another job, and costs nothing. */
export interface PlannedCall extends PricedOrder, Partial<Reading> {
  /** Any equal call's reading will do for it, so the tenant's memory is asked before it is bought. */
  mayReuse?: boolean;
  /** The equal call that another job is buying. */
  awaits?: CallPlace;
  /** The later calls of the same job that are equal to it, and get its reading. Those are marked `isRepeat`. */
  repeats?: number[];
  isRepeat?: boolean;
}

export const isToBuy = ({ files, isRepeat }: PlannedCall): boolean => !files && !isRepeat;

/** Equal for orders that would give the same sound or picture. Converting between formats is free. */
export const reuseKeyOf = (order: Order): string => canonicalJson({ ...order, format: undefined });

interface OrderFacts<Ordered extends Order> {
  target(order: Ordered): string;
  fileCount(order: Ordered): number;
  /**
   * What is said or shown, apart from the voice or the size. It leads an edit to the earlier calls that it may build on.
   */
  subject(order: Ordered): string;
  /** What a call's `units` count, as usage names it. */
  unit: "characters" | "pictures";
  /** A retry may take an equal call that was bought since. Two pictures of one prompt are meant to differ. */
  isInterchangeable?: boolean;
  /** The first files of a reply that is too large may then still be whole. */
  hasSeveralFiles: boolean;
  /** Unless the vendor or the catalogue sets another. */
  timeoutSeconds: number;
}

/** What the packages below `kinds` need to know of each medium's orders. */
export const ORDER_FACTS: { [M in Medium]: OrderFacts<OrderOf<M>> } = {
  tts: {
    target: ({ voiceVersion, model, voice }) => `${voiceVersion} (${[model, voice].filter(Boolean).join(", ")})`,
    fileCount: () => 1,
    subject: ({ text }) => text,
    unit: "characters",
    isInterchangeable: true,
    hasSeveralFiles: false,
    timeoutSeconds: 120,
  },
  image: {
    target: ({ model = "" }) => model,
    fileCount: ({ count }) => count,
    subject: ({ prompt, seed, references = [] }) => [prompt, seed, ...references].join("\n"),
    unit: "pictures",
    hasSeveralFiles: true,
    timeoutSeconds: 300,
  },
};

export const factsOf = ({ medium }: Order): OrderFacts<Order> => ORDER_FACTS[medium];

/** The voice or model that an order uses, as people read it. A provider can fail for one and work for the rest. */
export const targetOf = (order: Order): string => factsOf(order).target(order);

export const fileCountOf = (order: Order): number => factsOf(order).fileCount(order);

/** Where paid work can be picked up again without generating. With no task and no links, it is the stored reply. */
export interface Checkpoint {
  taskId?: string;
  urls?: string[];
  billedUnits?: number;
  /** It came from the provider's history, and not in the call's own reply. */
  isAdopted?: boolean;
}

/** What a job takes from the catalogue, which a key's policy may forbid. */
export type Uses = Partial<Record<"voices" | "imageModels", string[]>>;
