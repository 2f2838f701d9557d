import { createRedis } from "@onetake/redis";
import { startRedis } from "@onetake/testing/redis";
import { afterAll, expect, it } from "vitest";
import { FairPriorities } from "../src/fairness/fair-priorities.ts";

const server = await startRedis();
const redis = createRedis(server.url, "wait");
await redis.connect();
afterAll(() => {
  redis.disconnect();
  return server.stop();
});

function setUp(provider: string) {
  const [priorities, lane] = [new FairPriorities(redis), { provider, medium: "tts" }];
  const steps = (tenant, count, more = {}) =>
    Array.from({ length: count }, () => ({ type: "send", lane, tenant, ...more }));
  const give = async (...args) => [...(await priorities.give(steps(...args))).values()].map(({ priority }) => priority);
  return { priorities, lane, steps, give };
}

it("numbers each tenant's calls on from its last, and none that is being tried again", async () => {
  const { give } = setUp("first");
  expect([await give("a", 3), await give("b", 2), await give("a", 1), await give("a", 1, { notBefore: 1 })]).toEqual([
    [1, 2, 3],
    [1, 2],
    [4],
    [],
  ]);
});

it("starts a newcomer just after the call being served", async () => {
  const { priorities, lane, give } = setUp("second");
  await give("a", 100);
  priorities.noteServed(lane, 40);
  await expect.poll(() => give(crypto.randomUUID(), 1)).toEqual([41]);
});

it("takes back the numbers of calls that will not be sent", async () => {
  const { priorities, steps, give } = setUp("third");
  await give("a", 100);
  await priorities.withdraw(steps("a", 98));
  expect(await give("a", 1)).toEqual([3]);
});
