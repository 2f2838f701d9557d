import { createHash, createHmac, randomUUID } from "node:crypto";
import { mkdir, readFile, rename, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { type Job, Queue, UnrecoverableError, Worker } from "bullmq";
import { z } from "zod";
import {
  connect,
  FILES,
  log,
  logFault,
  type Outcome,
  type Output,
  SPEECH_QUEUE,
  type SpeechRequest,
  toReceipt,
  WEBHOOK_QUEUE,
} from "./shared.ts";

const env = z
  .object({
    PROVIDER_URL: z.url(),
    PROVIDER_KEY: z.string(),
    PROVIDER_MODEL: z.string(),
    CONCURRENCY: z.coerce.number(),
    TIMEOUT_SECONDS: z.coerce.number(),
    SECRET: z.string(),
  })
  .parse(process.env);

const connection = connect({ maxRetriesPerRequest: null });
const webhooks = new Queue<{ url: string; body: string }>(WEBHOOK_QUEUE, {
  connection,
  defaultJobOptions: { attempts: 10, backoff: { type: "exponential", delay: 5_000 }, removeOnComplete: true },
}).on("error", logFault);

const sign = (text: string) => createHmac("sha256", env.SECRET).update(text).digest("hex");

async function buySpeech({ text, voiceId, format }: SpeechRequest, path: string) {
  const response = await fetch(`${env.PROVIDER_URL}/audio/speech`, {
    method: "POST",
    headers: { authorization: `Bearer ${env.PROVIDER_KEY}`, "content-type": "application/json" },
    body: JSON.stringify({ model: env.PROVIDER_MODEL, input: text, voice: voiceId, response_format: format }),
    signal: AbortSignal.timeout(env.TIMEOUT_SECONDS * 1_000),
  });
  const audio = Buffer.from(await response.arrayBuffer());
  if (!response.ok) {
    const Failure = response.status < 500 && response.status !== 429 ? UnrecoverableError : Error;
    throw new Failure(`The provider answered ${response.status}`);
  }
  const temporary = `${path}.${randomUUID()}`;
  await writeFile(temporary, audio);
  await rename(temporary, path);
  return audio;
}

async function announce(request: SpeechRequest, outcome: Outcome) {
  if (!request.webhookUrl) return;
  const type = outcome.output ? "job.succeeded" : "job.failed";
  const body = JSON.stringify({ type, timestamp: new Date(), data: toReceipt(request, outcome) });
  await webhooks.add(type, { url: request.webhookUrl, body }, { jobId: request.requestId });
}

async function speak({ data }: Job<SpeechRequest>): Promise<Output> {
  const name = `${sign(data.requestId)}.${data.format}`;
  const path = join(FILES, name);
  // A job that runs again buys nothing if an earlier run got as far as the file.
  const audio = await readFile(path).catch(() => buySpeech(data, path));
  const sha256 = createHash("sha256").update(audio).digest("hex");
  const output = { url: `/files/${name}`, bytes: audio.length, sha256 };
  // Queued before the job completes, so that a crash between the two loses no webhook.
  await announce(data, { output });
  log.info({ requestId: data.requestId }, "job done");
  return output;
}

async function deliver({ data: { url, body } }: Job<{ url: string; body: string }>) {
  const headers = { "content-type": "application/json", "x-signature": sign(body) };
  const response = await fetch(url, { method: "POST", headers, body, signal: AbortSignal.timeout(15_000) });
  await response.body?.cancel();
  if (!response.ok) throw new Error(`The receiver answered ${response.status}`);
}

await mkdir(FILES, { recursive: true });
await new Queue(SPEECH_QUEUE, { connection }).on("error", logFault).setGlobalConcurrency(env.CONCURRENCY);

// Onetake's figures. With BullMQ's own, a dead worker's jobs would wait up to a minute, and fail at the second death.
const options = {
  connection,
  lockDuration: 10_000,
  stalledInterval: 2_500,
  maxStalledCount: 1_000,
  runRetryDelay: 1_000,
};

new Worker(SPEECH_QUEUE, speak, { ...options, concurrency: env.CONCURRENCY })
  .on("error", logFault)
  .on("failed", (job, err) => {
    log.warn({ requestId: job?.id, err }, "attempt failed");
    if (job?.finishedOn) announce(job.data, { failure: err.message }).catch(logFault);
  });
new Worker(WEBHOOK_QUEUE, deliver, { ...options, concurrency: 512 }).on("error", logFault);
log.info("worker is ready");
