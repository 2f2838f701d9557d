import { it } from "vitest";
import { startSimulator } from "../simulator/index.ts";
import { catalogueOf } from "../support/catalogue.ts";
import { times } from "../support/http.ts";
import { startService } from "../support/service.ts";

const CONCURRENCY = 8;

async function setUp(onTestFinished, account: object, settings: object) {
  const simulator = await startSimulator();
  const [studio, other] = [simulator.account("openai", account), simulator.account("openai")];
  const service = await startService({ ...catalogueOf({ studio: [studio, settings], other }), idle: true });
  onTestFinished(() => service.stop().then(simulator.stop));
  const caller = await service.caller();
  const count = async (status: string) => (await service.ledger.jobs.census({ status })).count;
  async function queue(jobs: number) {
    const ids: string[] = [];
    await times(10, async (lane) => {
      for (let at = lane; at < jobs; at += 10)
        ids.push((await caller.submit("speech", { voiceId: "studio", text: `Line ${at}` })).id);
    });
    return ids;
  }
  return { service, caller, studio, count, queue };
}

it.concurrent.for(["overloaded", "no_credit"])(
  "%s for 30 s does not burn a backlog of 1,000",
  { timeout: 180_000 },
  async (fault, { expect, onTestFinished }) => {
    const { service, caller, studio, count, queue } = await setUp(onTestFinished, {}, { concurrency: CONCURRENCY });
    const ids = await queue(1_000);
    studio.fail(fault, { times: Infinity });
    await service.startWorkers();
    await expect
      .poll(async () => (await caller.job(ids.at(-1)!)).warnings)
      .toMatchObject([{ code: "provider_waiting" }]);
    expect((await caller.run("speech", { voiceId: "other", text: "Not held up." })).status).toBe("Succeeded");

    // Probes come after 1, 2, 4, 8 and 16 s: the fifth is refused 31 s into the outage.
    const probeMs = () => service.redis.hget("onetake:lane:tts:studio", "probeMs");
    await expect.poll(probeMs, { timeout: 90_000, interval: 250 }).toBe("32000");
    expect(studio.stats.requests).toBeLessThanOrEqual(CONCURRENCY + 5 + 5);
    studio.heal();
    // Brings the next probe forward.
    await service.redis.hset("onetake:lane:tts:studio", "probeAt", Date.now());

    await expect.poll(() => count("Pending"), { timeout: 90_000, interval: 250 }).toBe(0);
    const failed = await count("Failed");
    expect(failed).toBeLessThanOrEqual(CONCURRENCY + 5);
    expect([await count("Uncertain"), studio.bills.length]).toEqual([0, 1_000 - failed]);
  },
);

it.concurrent("a probe that gets through ends the wait", async ({ expect, onTestFinished }) => {
  const { service, studio, count, queue } = await setUp(onTestFinished, {}, { concurrency: 1, maxRetries: 0 });
  await queue(20);
  studio.fail("bad_key", { times: 7 });
  await service.startWorkers();
  await expect.poll(() => count("Pending")).toBe(0);
  expect([await count("Failed"), studio.bills.length]).toEqual([5, 15]);
});

it.concurrent(
  "spaces calls to requestsPerMinute, and spends no attempt on a rate limit",
  async ({ expect, onTestFinished }) => {
    const { service, caller, studio, queue } = await setUp(
      onTestFinished,
      {},
      { requestsPerMinute: 240, maxRetries: 0 },
    );
    const ids = await queue(12);
    studio.fail("rate_limit", { times: 3 });
    const startedAt = Date.now();
    await service.startWorkers();
    for (const id of ids) expect((await caller.settled(id)).status).toBe("Succeeded");
    expect(studio.bills.at(-1).at - startedAt).toBeGreaterThanOrEqual(14 * 250);
  },
);

it.concurrent("tasks that all fail open the breaker too", async ({ expect, onTestFinished }) => {
  const simulator = await startSimulator();
  const tasks = simulator.account("replicate", { taskMs: 0 });
  const service = await startService(catalogueOf({ tasks: [tasks, { concurrency: 2, maxRetries: 0 }] }));
  onTestFinished(() => service.stop().then(simulator.stop));
  const caller = await service.caller();
  tasks.fail("task_failed", { times: 12 });
  await times(12, (at) => caller.submit("image", { prompt: `Picture ${at}` }));
  await expect
    .poll(async () => (await caller.get("/v1/jobs?status=Pending")).body.jobs, { timeout: 80_000 })
    .toEqual([]);
  expect((await caller.get("/v1/jobs?status=Failed")).body.jobs).toHaveLength(5);
});
