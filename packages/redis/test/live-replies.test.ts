import { randomBytes } from "node:crypto";
import { buffer } from "node:stream/consumers";
import { createRedis } from "../src/connection.ts";
import { startRedisProcess } from "@onetake/testing/redis";
import { afterAll, expect, it, onTestFinished } from "vitest";
import { LiveReplies } from "../src/live/live-replies.ts";

const server = await startRedisProcess();
const redis = createRedis(server.url, "wait");
await redis.connect();
const [sender, api, otherApi] = [0, 1, 2].map(() => new LiveReplies(redis));
afterAll(() => {
  for (const live of [sender, api, otherApi]) live.close();
  redis.disconnect();
  return server.stop();
});

const ATTEMPT = { token: "first", take: 1 };

async function firstReply(live, call) {
  const over = new AbortController();
  onTestFinished(() => over.abort());
  for await (const reply of live.listen(call, over.signal)) return reply.read(over.signal);
}

it("gives listeners who come at different times the whole reply, and writes none of it to Redis's log", async () => {
  const logBytes = async () => /aof_current_size:(\d+)/.exec(await redis.info())![1];
  const before = await logBytes();
  const call = { jobId: "job_1", index: 0 };
  const chunks = Array.from({ length: 30 }, () => randomBytes(60_000));
  const early = firstReply(api, call);
  const broadcast = sender.broadcast(call, ATTEMPT);
  chunks.slice(0, 20).forEach(broadcast.write);
  const listeners = [await early, await firstReply(otherApi, call), await firstReply(api, call)];
  chunks.slice(20).forEach(broadcast.write);
  broadcast.end("whole");
  for (const listener of listeners) expect((await buffer(listener)).equals(Buffer.concat(chunks))).toBe(true);
  expect(await logBytes()).toBe(before);
});

it("throws at the end of a reply that was cut", async () => {
  const call = { jobId: "job_2", index: 0 };
  const broadcast = sender.broadcast(call, ATTEMPT);
  broadcast.write(Buffer.from("half"));
  const listener = await firstReply(api, call);
  broadcast.end("cut");
  await expect(buffer(listener)).rejects.toThrow("cut off");
});
