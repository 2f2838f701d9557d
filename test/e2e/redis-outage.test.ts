import { startRedisProcess } from "@onetake/testing/redis";
import { Redis } from "ioredis";
import { it } from "vitest";
import { startCluster } from "../support/cluster.ts";
import { times } from "../support/http.ts";
import { Deployment } from "../support/processes.ts";

const line = (requestId: string) => ({ requestId, confirmExecution: requestId, voiceId: "studio", text: requestId });
const UNAVAILABLE = { status: 503, code: "unavailable" };

it.concurrent(
  "answers 503 while Redis is frozen, gone or full, and finishes old and new jobs after it",
  async ({ expect, onTestFinished }) => {
    const { accounts, redis, caller } = await startCluster(onTestFinished, (simulator) => ({
      studio: simulator.account("openai"),
    }));
    const refusal = async (requestId: string) => (await caller.post("/v1/jobs/speech", line(requestId))).body;
    const release = accounts.studio.hold();
    const old = await times(10, (at) => caller.submit("speech", line(`old ${at}`)));
    await expect.poll(() => accounts.studio.bills).toHaveLength(4);

    await redis.kill("SIGSTOP");
    expect(await refusal("frozen")).toMatchObject({
      ...UNAVAILABLE,
      detail: expect.stringContaining("same requestId"),
    });
    await redis.kill("SIGKILL");
    release();
    // Longer than BullMQ's locks, so that they have all run out when Redis returns.
    const backAt = Date.now() + 15_000;
    await expect
      .poll(async () => (await refusal("gone")).status === 503 && Date.now() > backAt, { interval: 500 })
      .toBe(true);
    expect((await caller.get("/readyz")).status).toBe(503);
    await redis.restart();
    await expect.poll(async () => (await caller.get("/readyz")).status).toBe(200);

    const fresh = await Promise.all(["frozen", "gone"].map((requestId) => caller.submit("speech", line(requestId))));
    for (const { id } of [...old, ...fresh]) expect((await caller.settled(id)).status).toBe("Succeeded");
    expect(accounts.studio.bills).toHaveLength(12);

    const client = new Redis(redis.url);
    await client.config("SET", "maxmemory", "1").finally(() => client.disconnect());
    expect(await refusal("full")).toMatchObject(UNAVAILABLE);
  },
);

it.concurrent("refuses a Redis that may evict, or forget what has a price", async ({ expect, onTestFinished }) => {
  const [evicting, forgetful] = await Promise.all([
    startRedisProcess(["--maxmemory-policy", "allkeys-lru"]),
    startRedisProcess(["--appendonly", "no"]),
  ]);
  const voices = { paid: { provider: "builtin", voice: "en", pricePerMillionChars: 1 } };
  const deployment = new Deployment(
    { REDIS_URL: forgetful.url },
    { providers: { builtin: { type: "builtin" } }, voices },
  );
  onTestFinished(async () => void (await Promise.all([deployment.stop(), evicting.stop(), forgetful.stop()])));

  await expect(deployment.api({ REDIS_URL: evicting.url })).rejects.toThrow("maxmemory-policy is allkeys-lru");
  await expect(deployment.api()).rejects.toThrow("appendonly");
  await deployment.api({ ONETAKE_REDIS_TRUST: "1" });
});

it.concurrent(
  "stops an idle worker without Redis, and keeps one that has a paid call to report",
  async ({ expect, onTestFinished }) => {
    const open = (simulator) => ({ studio: simulator.account("openai") });
    const { accounts, redis, deployment, worker, caller } = await startCluster(onTestFinished, open);
    const release = accounts.studio.hold();
    const { id } = await caller.submit("speech", line("out"));
    await expect.poll(() => accounts.studio.bills).toHaveLength(1);
    const idle = await deployment.worker();

    await redis.kill("SIGKILL");
    const stopped = worker.stop();
    expect(await idle.stop()).toBe(0);
    release();
    await redis.restart();
    expect(await stopped).toBe(0);
    await expect.poll(() => caller.job(id)).toMatchObject({ status: "Succeeded" });
  },
);
