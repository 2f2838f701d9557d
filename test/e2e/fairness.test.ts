import { PRIORITIES_PER_ROUND } from "@onetake/queue";
import { afterAll, expect, it, onTestFinished } from "vitest";
import { startSimulator } from "../simulator/index.ts";
import { catalogueOf } from "../support/catalogue.ts";
import { times } from "../support/http.ts";
import { startService } from "../support/service.ts";

const simulator = await startSimulator();
afterAll(simulator.stop);

async function setUp(concurrency: number, rest = {}) {
  const studio = simulator.account("openai");
  const service = await startService({ ...catalogueOf({ studio: [studio, { concurrency }] }, rest), idle: true });
  onTestFinished(() => service.stop());
  const [a, b] = await times(2, () => service.caller());
  /** Submits lines that all say `text`, and waits until BullMQ has them. */
  async function queue(caller, text: string, count: number) {
    const jobs = Array.from({ length: count }, () => crypto.randomUUID()).map((requestId) => ({
      kind: "speech",
      requestId,
      confirmExecution: requestId,
      voiceId: "studio",
      text,
    }));
    const { results } = (await caller.post("/v1/jobs/batch", { jobs })).body;
    await service.ledger.handOff.flush();
    return results;
  }
  return { service, studio, a, b, queue, order: () => studio.bills.map(({ text }) => text).join("") };
}

it("alternates tenants, and gives one that is alone all the places", async () => {
  const { service, a, b, queue, order } = await setUp(1);
  await queue(a, "a", 8);
  await queue(b, "b", 3);
  await service.startWorkers();
  await expect.poll(order).toBe("abababaaaaa");
});

it("lets a job that is sent by itself take turns with its tenant's batch, and says where each stands", async () => {
  const { service, a, queue, order } = await setUp(1);
  const batch = await queue(a, "a", 6);
  const alone = await a.submit("speech", { voiceId: "studio", text: "x" });
  const places = await Promise.all(batch.map(async ({ id }) => (await a.job(id)).queuePosition));
  expect([alone.queuePosition, places]).toEqual([1, [0, 2, 3, 4, 5, 6]]);
  await service.startWorkers();
  await expect.poll(order).toBe("axaaaaa");
  expect((await a.settled(alone.id)).queuePosition).toBeNull();
});

it("lets a latecomer in at the front, with no credit for the time it was away", async () => {
  const { service, studio, a, b, queue, order } = await setUp(1);
  await queue(a, "a", 6);
  await service.startWorkers();
  await expect.poll(order).toBe("aaaaaa");
  const release = studio.hold();
  await queue(a, "a", 6);
  await expect.poll(() => service.redis.zscore("onetake:turns:tts:studio", "")).toBe("7");
  await queue(b, "b", 3);
  release();
  await expect.poll(() => order().slice(7)).toBe("abababaa");
});

it("fills the provider's concurrency from one tenant", async () => {
  const { service, studio, a, queue } = await setUp(6);
  const release = studio.hold();
  await queue(a, "a", 20);
  await service.startWorkers();
  await expect.poll(() => studio.stats.inFlight).toBe(6);
  release();
});

it("numbers the calls anew before BullMQ's priorities run out, and loses no call", async () => {
  const { service, studio, a, b, queue, order } = await setUp(1);
  await service.redis.zadd("onetake:turns:tts:studio", PRIORITIES_PER_ROUND - 1, "");
  await queue(a, "a", 5);
  const release = studio.hold();
  await service.startWorkers();
  const priorities = async () =>
    (await service.queues.get("tts-studio").getPrioritized()).map(({ priority }) => priority);
  await expect.poll(priorities).toEqual([1, 2, 3, 4]);
  await queue(b, "b", 2);
  release();
  await expect.poll(order).toBe("aababaa");
});

it("caps a tenant's pending jobs, whether they come new or by retry", async () => {
  const { a, b, queue } = await setUp(1, { limits: { openJobs: 3 } });
  const results = await queue(a, "a", 5);
  const outcomes = (list) => list.map(({ status, problem }) => status ?? `${problem.status} ${problem.code}`);
  const FULL = "429 too_many_open_jobs";
  expect(outcomes(results)).toEqual(["Pending", "Pending", "Pending", FULL, FULL]);
  expect(outcomes(await queue(b, "b", 1))).toEqual(["Pending"]);
  const [{ id, requestId }] = results;
  expect(await a.submit("speech", { requestId, voiceId: "studio", text: "a" })).toMatchObject({ id });

  await a.post(`/v1/jobs/${id}/cancel`);
  expect(outcomes(await queue(a, "a", 2))).toEqual(["Pending", FULL]);
  expect((await a.post(`/v1/jobs/${id}/retry`)).status).toBe(429);
});

it("gives a tenant back the places of the jobs that it canceled", async () => {
  const { service, a, b, queue, order } = await setUp(1);
  await queue(b, "b", 8);
  for (const { id } of await queue(a, "x", 8)) await a.post(`/v1/jobs/${id}/cancel`);
  await queue(a, "a", 1);
  await service.startWorkers();
  await expect.poll(order).toHaveLength(9);
  expect(order().indexOf("a")).toBeLessThan(3);
});
