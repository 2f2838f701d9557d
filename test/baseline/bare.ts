/**
 * The least that Express and BullMQ need to speak a text, which Onetake's speed is measured against. It has no keys,
 * no log and no receipt, and it does not sync its files. Its one argument is `api` or `worker`.
 */
import { writeFile } from "node:fs/promises";
import type { AddressInfo } from "node:net";
import { Queue, QueueEvents, Worker } from "bullmq";
import express from "express";
import { request } from "undici";
import { z } from "zod";
import { connect, SPEECH_QUEUE } from "./shared.ts";

const { PROVIDER_URL, PROVIDER_KEY, PROVIDER_MODEL: model, CONCURRENCY } = process.env;
const connection = connect({ maxRetriesPerRequest: null });

const Speech = z.object({ requestId: z.string(), text: z.string().max(2_000), voiceId: z.string() });

function serve() {
  const queue = new Queue(SPEECH_QUEUE, { connection }).setMaxListeners(0);
  const events = new QueueEvents(SPEECH_QUEUE, { connection }).setMaxListeners(0);
  const app = express().post("/v1/jobs/speech", express.json(), async ({ body, headers }, response) => {
    const speech = Speech.parse(body);
    const job = await queue.add("speech", speech, { jobId: speech.requestId, attempts: 3 });
    if (headers.prefer) await job.waitUntilFinished(events);
    response.json({ id: job.id, status: headers.prefer ? "Succeeded" : "Pending" });
  });
  const server = app.listen(0, "127.0.0.1", () =>
    console.log(
      JSON.stringify({ url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, msg: "api is ready" }),
    ),
  );
}

async function speak({ id, data: { text, voiceId } }) {
  const { statusCode, body } = await request(`${PROVIDER_URL}/audio/speech`, {
    method: "POST",
    headers: { authorization: `Bearer ${PROVIDER_KEY}`, "content-type": "application/json" },
    body: JSON.stringify({ model, input: text, voice: voiceId, response_format: "wav" }),
  });
  const audio = await body.bytes();
  if (statusCode !== 200) throw new Error(`The provider answered ${statusCode}`);
  await writeFile(`${id}.wav`, audio);
}

function work() {
  new Worker(SPEECH_QUEUE, speak, { connection, concurrency: Number(CONCURRENCY) });
  console.log("worker is ready");
}

if (process.argv[2] === "api") serve();
else work();
