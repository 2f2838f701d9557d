/** What the baseline's API and worker have in common. */
import { join } from "node:path";
import { Redis, type RedisOptions } from "ioredis";
import { pino } from "pino";
import { z } from "zod";

export const SPEECH_QUEUE = "speech";
export const WEBHOOK_QUEUE = "webhooks";
export const FILES = join(process.cwd(), "files");

export const log = pino();

export const SpeechRequest = z.strictObject({
  // BullMQ refuses a job ID that is a number or has a colon.
  requestId: z.string().regex(/^[A-Za-z][\w.-]{0,159}$/),
  confirmExecution: z.string().optional(),
  text: z.string().min(1).max(2_000),
  voiceId: z.string().min(1),
  format: z.enum(["wav", "mp3"]).default("wav"),
  webhookUrl: z.url().optional(),
});
export type SpeechRequest = z.infer<typeof SpeechRequest>;

export interface Output {
  url: string;
  bytes: number;
  sha256: string;
}

export interface Outcome {
  output?: Output;
  failure?: string;
}

export const toReceipt = ({ requestId }: SpeechRequest, { output, failure }: Outcome = {}) => ({
  id: requestId,
  requestId,
  kind: "speech",
  status: output ? "Succeeded" : failure ? "Failed" : "Pending",
  outputs: output ? [output] : [],
  error: failure ? { message: failure } : null,
});

export const logFault = (err: Error) => log.warn({ err }, "Redis fault");

export const connect = (options: RedisOptions) =>
  new Redis(z.string().parse(process.env.REDIS_URL), options).on("error", logFault);
