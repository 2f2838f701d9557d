import { createRedis } from "../src/connection.ts";
import { startRedis } from "@onetake/testing/redis";
import { afterAll, expect, it } from "vitest";
import { Meters } from "../src/meters.ts";

const server = await startRedis();
const redis = createRedis(server.url, "wait");
await redis.connect();
afterAll(() => {
  redis.disconnect();
  return server.stop();
});

it("adds up the counts of several processes, and keeps those that a full Redis refuses", async () => {
  const [one, other] = [new Meters(redis), new Meters(redis)];
  one.count("microsCharged", ["店: a"], 5);
  other.count("microsCharged", ["店: a"], 7);
  await one.flush();
  await redis.config("SET", "maxmemory", "1");
  await other.flush();
  await redis.config("SET", "maxmemory", "0");
  await other.flush();
  expect(await one.read()).toEqual({ microsCharged: [{ labels: ["店: a"], value: 12 }] });
});
