import { once } from "node:events";
import { createServer, type Socket } from "node:net";
import { Onetake } from "@onetake/client";
import { it } from "vitest";
import { startSimulator } from "../simulator/index.ts";
import { catalogueOf } from "../support/catalogue.ts";
import { times } from "../support/http.ts";
import { startService } from "../support/service.ts";

const CONCURRENCY = 8;

async function setUp(onTestFinished, account: object, settings: object, options = {}) {
  const simulator = await startSimulator();
  const [studio, other] = [simulator.account("openai", account), simulator.account("openai")];
  const service = await startService({ ...catalogueOf({ studio: [studio, settings], other }), idle: true, ...options });
  onTestFinished(() => service.stop().then(simulator.stop));
  const caller = await service.caller();
  const count = async (status: string) => (await service.ledger.jobs.countAndOldest({ status })).count;
  async function queue(jobs: number) {
    const lines = await times(jobs, (at) => ({
      kind: "speech",
      requestId: crypto.randomUUID(),
      voiceId: "studio",
      text: `Line ${at}`,
    }));
    const receipts = await new Onetake({ url: service.url, key: caller.key! }).submitAll(lines);
    return receipts.map(({ id }) => id);
  }
  return { service, caller, studio, count, queue };
}

/** Moves the clock on to the next probe unless one is out, and gives how long the circuit waits between them. */
const hurryProbe = (service) => async () => {
  const open = (await service.queues.lanes.read({ provider: "studio", medium: "tts" })).breaker.circuits[0]?.open;
  if (open && !open.probe && open.waitMs < 32_000) service.clock.aheadMs += Math.max(open.probeAt - service.now(), 0);
  return open?.waitMs;
};

it.concurrent.for([
  ["overloaded", 200],
  ["no_credit", 100],
])(
  "%s for 30 s does not burn a backlog of %d",
  { timeout: 180_000 },
  async ([fault, backlog], { expect, onTestFinished }) => {
    const { service, caller, studio, count, queue } = await setUp(onTestFinished, {}, { concurrency: CONCURRENCY });
    const ids = await queue(backlog);
    studio.fail(fault, { times: Infinity });
    await service.startWorkers();
    await expect
      .poll(async () => (await caller.job(ids.at(-1)!)).warnings)
      .toMatchObject([{ code: "provider_waiting" }]);
    expect((await caller.run("speech", { voiceId: "other", text: "Not held up." })).status).toBe("Succeeded");

    // Probes come after 1, 2, 4, 8 and 16 s: the fifth is refused 31 s into the outage.
    await expect.poll(hurryProbe(service), { timeout: 90_000, interval: 250 }).toBe(32_000);
    expect(studio.stats.requests).toBeLessThanOrEqual(CONCURRENCY + 5 + 5);
    studio.heal();
    await service.admin.post("/v1/admin/providers/studio/resume");

    await expect.poll(() => count("Pending"), { timeout: 90_000, interval: 250 }).toBe(0);
    const failed = await count("Failed");
    expect(failed).toBeLessThanOrEqual(CONCURRENCY + 5);
    expect([await count("Uncertain"), studio.bills.length]).toEqual([0, backlog - failed]);
  },
);

it.concurrent("a probe that gets through ends the wait", async ({ expect, onTestFinished }) => {
  const { service, studio, count, queue } = await setUp(
    onTestFinished,
    {},
    { concurrency: 1, maxRetries: 0 },
    { skipBackoffs: true },
  );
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

it.concurrent("a probe that may have run spends its attempt", async ({ expect, onTestFinished }) => {
  const simulator = await startSimulator();
  const tasks = simulator.account("replicate", { taskMs: 0 });
  const service = await startService(catalogueOf({ tasks: [tasks, { maxRetries: 0 }] }));
  onTestFinished(() => service.stop().then(simulator.stop));
  const caller = await service.caller();
  tasks.fail("task_failed", { times: Infinity });
  await times(6, (at) => caller.run("image", { prompt: `Picture ${at}` }));
  const { providers } = (await service.admin.get("/v1/admin/providers")).body;
  expect(providers[0].queues[0].waiting).toMatchObject({
    reason: "provider_unavailable",
    targets: [tasks.imageModel.model],
  });

  const probe = await caller.run("image", { prompt: "A probe" });
  expect([probe.status, tasks.stats.requests]).toEqual(["Failed", 7]);
});

it.concurrent("probes by a free route while that is down too", async ({ expect, onTestFinished }) => {
  const simulator = await startSimulator();
  const studio = simulator.account("elevenlabs");
  const service = await startService(catalogueOf({ studio }));
  onTestFinished(() => service.stop().then(simulator.stop));
  const caller = await service.caller();
  studio.fail("gateway_timeout", { times: 5 });
  studio.fail("overloaded", { step: "poll", times: Infinity });
  await times(5, (at) => caller.run("speech", { voiceId: "studio", text: `Lost ${at}` }));
  const { id } = await caller.submit("speech", { voiceId: "studio", text: "Spared." });
  await expect.poll(hurryProbe(service)).toBeGreaterThanOrEqual(4_000);
  expect(await caller.events(id, "sent")).toEqual([]);

  studio.heal();
  await service.admin.post("/v1/admin/providers/studio/resume");
  expect((await caller.settled(id)).status).toBe("Succeeded");
});

it.concurrent.for([
  ["another voice", "good", "bad_key"],
  ["another voice", "good", "internal_error"],
  ["the same voice", "studio", "internal_error"],
])(
  "one tenant's 200 failing jobs do not hold up another's in %s (%s, %s)",
  async ([, voiceId, fault], { expect, onTestFinished }) => {
    const simulator = await startSimulator();
    const studio = simulator.account("minimax");
    const { catalogue, variables } = catalogueOf({ studio });
    catalogue.voices.good = { ...catalogue.voices.studio, voice: "male-qn-qingse" };
    const service = await startService({ catalogue, variables });
    onTestFinished(() => service.stop().then(simulator.stop));
    const [unlucky, other] = await times(2, () => service.caller());
    studio.fail(fault, { match: "Bad", times: Infinity });
    const jobs = Array.from({ length: 200 }, (_, at) => `Bad ${at}`).map((text) => ({
      kind: "speech",
      requestId: text,
      confirmExecution: text,
      voiceId: "studio",
      text,
    }));
    const { results } = (await unlucky.post("/v1/jobs/batch", { jobs })).body;
    await expect.poll(hurryProbe(service)).toBe(32_000);

    // The next probe is due in 32 s, so a job that waited for it would come after one more of the failing calls.
    const requestsBefore = studio.stats.requests;
    const { id, status } = await other.run("speech", { voiceId, text: "Good." });
    const [{ at: sentAt }] = await other.events(id, "sent");
    const sent = await Promise.all(results.map((job) => unlucky.events(job.id, "sent")));
    expect([status, sent.flat().filter(({ at }) => at < sentAt).length]).toEqual(["Succeeded", requestsBefore]);
    if (fault === "internal_error") expect(Math.max(...sent.map(({ length }) => length))).toBeLessThanOrEqual(3);
  },
);

it.concurrent("leaves a call unsent until its connection stands", async ({ expect, onTestFinished }) => {
  const sockets: Socket[] = [];
  const mute = createServer((socket) => sockets.push(socket));
  await once(mute.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void mute.close());
  const baseUrl = `https://127.0.0.1:${mute.address().port}`;
  const { service, caller, queue } = await setUp(onTestFinished, {}, { baseUrl, maxRetries: 0 }, { idle: false });
  const [id] = await queue(1);
  await expect.poll(() => sockets).toHaveLength(1);
  expect((await service.ledger.jobs.load(id, 0)).calls.get(0).state).toBe("unsent");

  sockets[0].destroy();
  await expect
    .poll(() => caller.job(id))
    .toMatchObject({ status: "Failed", error: { code: "provider_unavailable" }, cost: { charged: 0 } });
  expect(await caller.events(id, "attempt_failed")).toHaveLength(1);
});
