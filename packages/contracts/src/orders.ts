import type { Micros } from "./money.ts";
import type { AudioFormat } from "./requests.ts";

export type Medium = "tts" | "image";

/** One provider's work in one medium: the unit that has a queue and limits. */
export interface Lane {
  provider: string;
  medium: Medium;
}

interface OrderBase extends Lane {
  model?: string;
  options?: Record<string, unknown>;
}

export interface SpeechOrder extends OrderBase {
  medium: "tts";
  voice: string;
  voiceVersion: string;
  text: string;
  /** A wish. What a provider answers in another format is converted. */
  format: AudioFormat;
}

export interface ImageOrder extends OrderBase {
  medium: "image";
  prompt: string;
  width: number;
  height: number;
  count: number;
  seed?: number;
}

/** All that one call asks of a provider. It is fixed at admission, so editing the catalogue changes no queued job. */
export type Order = SpeechOrder | ImageOrder;

export interface PricedOrder {
  order: Order;
  /** Characters as the provider bills them, or images. */
  units: number;
  /** Millionths per unit; may be a fraction. */
  unitPrice: number;
  /** In a dialogue: the turn, from 1, and who speaks it. */
  turn?: number;
  role?: string;
}

/** Rounds up, so that nothing with a price is ever free. The first rounding sheds floating-point dust. */
export const priceOf = (units: number, unitPrice: number): Micros =>
  Math.ceil(Math.round(units * unitPrice * 1e6) / 1e6);

/** The voice or model that an order uses, as people read it. A provider can fail for one and work for the rest. */
export const targetOf = (order: Order): string =>
  order.medium === "tts"
    ? `${order.voiceVersion} (${[order.model, order.voice].filter(Boolean).join(", ")})`
    : (order.model ?? "");

/** Where paid work can be picked up again without generating. With no task and no links, it is the stored reply. */
export interface Checkpoint {
  taskId?: string;
  urls?: string[];
  billedUnits?: number;
  /** It came from the provider's history, and not in the call's own reply. */
  isAdopted?: boolean;
}
