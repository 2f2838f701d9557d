import { createRedis } from "@onetake/redis";
import { startRedis } from "@onetake/testing/redis";
import { afterAll, expect, it } from "vitest";
import { Access } from "../src/access.ts";

const server = await startRedis();
const redis = createRedis(server.url, "wait");
await redis.connect();
afterAll(() => {
  redis.disconnect();
  return server.stop();
});

let now = Date.UTC(2026, 0, 1);
const access = new Access(redis, () => now);

it("finds a key with its tenant's budget and the switches, and stores no key itself", async () => {
  const { key, id } = await access.keys.create({ tenant: "书店", name: "Shop" });
  await access.controls.changeTenant("书店", { budget: { period: "day", maxJobs: 1 } });
  await access.controls.setSwitch("kind image", false);
  const controls = { settings: { budget: { maxJobs: 1 } }, switchedOff: new Set(["kind image"]) };
  expect([await access.findCaller(key), await access.findCaller(`${key}0`)]).toMatchObject([
    { id, controls },
    undefined,
  ]);
  const stored = await Promise.all(
    (await redis.keys("onetake:key*")).map(async (name) => [name, await redis.hgetall(name)]),
  );
  expect(JSON.stringify(stored)).not.toContain(key);
});

it("keeps both an edit and a revocation that come at once", async () => {
  const { id } = await access.keys.create({ tenant: "shop", name: "Old" });
  await Promise.all([access.keys.revoke(id), access.keys.change(id, { name: "New" })]);
  expect(await access.keys.get(id)).toMatchObject({ name: "New", revokedAt: "2026-01-01T00:00:00.000Z" });
});

it("signs with a replaced webhook secret for one more day", async () => {
  const [old] = await access.webhookSecrets.active("shop");
  const fresh = await access.webhookSecrets.rotate("shop");
  expect(await access.webhookSecrets.active("shop")).toEqual([fresh, old]);
  now += 86_400_000;
  expect(await access.webhookSecrets.active("shop")).toEqual([fresh]);
});
