import type { AddressInfo } from "node:net";
import { type Job, Queue, QueueEvents } from "bullmq";
import express, { type ErrorRequestHandler, type Request, type Response } from "express";
import { z } from "zod";
import { connect, FILES, log, logFault, type Output, SPEECH_QUEUE, SpeechRequest, toReceipt } from "./shared.ts";

const env = z.object({ PORT: z.coerce.number(), API_KEY: z.string() }).parse(process.env);

const queue = new Queue<SpeechRequest, Output>(SPEECH_QUEUE, {
  connection: connect({ enableOfflineQueue: false, maxRetriesPerRequest: 0 }),
  // Finished jobs are kept: they are the receipts, and what makes a repeated `jobId` harmless.
  defaultJobOptions: { attempts: 3, backoff: { type: "exponential", delay: 1_000 } },
}).on("error", logFault);
const events = new QueueEvents(SPEECH_QUEUE, { connection: connect({ maxRetriesPerRequest: null }) });
events.on("error", logFault).setMaxListeners(0);
queue.setMaxListeners(0);

const receiptOf = (job: Job<SpeechRequest, Output>) =>
  toReceipt(
    job.data,
    job.finishedOn ? { output: job.returnvalue, failure: job.returnvalue ? undefined : job.failedReason } : {},
  );

async function answer(request: Request, response: Response, job: Job<SpeechRequest, Output>) {
  const waitSeconds = Math.min(Number(/\bwait=(\d+)/.exec(request.get("prefer") ?? "")?.[1] ?? 0), 60);
  const receipt =
    waitSeconds > 0 && !job.finishedOn
      ? await job.waitUntilFinished(events, waitSeconds * 1_000).then(
          (output) => toReceipt(job.data, { output }),
          async () => receiptOf((await queue.getJob(job.id!)) ?? job),
        )
      : receiptOf(job);
  response.status(receipt.status === "Pending" ? 202 : 200).json(receipt);
}

const handleError: ErrorRequestHandler = (err, _request, response, _next) => {
  if (err instanceof z.ZodError) return void response.status(400).json({ detail: z.prettifyError(err) });
  log.error({ err }, "request failed");
  response.status(err.status ?? 503).json({ detail: err.message });
};

const app = express();
app.use("/files", express.static(FILES));
app.use((request, response, next) => {
  const { method, path } = request;
  const start = performance.now();
  response.on("finish", () =>
    log.info({ method, path, status: response.statusCode, durationMs: performance.now() - start }, "request"),
  );
  if (request.get("authorization") === `Bearer ${env.API_KEY}`) next();
  else response.status(401).json({ detail: "Unknown key" });
});
app.post("/v1/jobs/speech", express.json({ limit: "1mb" }), async (request, response) => {
  const body = SpeechRequest.parse(request.body);
  await answer(request, response, await queue.add("speech", body, { jobId: body.requestId }));
});
app.get("/v1/jobs/:id", async (request, response) => {
  const job = await queue.getJob(request.params.id);
  if (job) await answer(request, response, job);
  else response.status(404).json({ detail: "No such job" });
});
app.use(handleError);

await Promise.all([queue.waitUntilReady(), events.waitUntilReady()]);
const server = app.listen(env.PORT, "127.0.0.1", (error) => {
  if (error) throw error;
  log.info({ url: `http://127.0.0.1:${(server.address() as AddressInfo).port}` }, "api is ready");
});
