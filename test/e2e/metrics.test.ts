import { StorageError } from "@onetake/storage";
import { serveOnLoopback } from "@onetake/testing/loopback";
import { afterAll, expect, it, vi } from "vitest";
import { startSimulator } from "../simulator/index.ts";
import { catalogueOf } from "../support/catalogue.ts";
import { Http, times } from "../support/http.ts";
import { startService } from "../support/service.ts";

const simulator = await startSimulator();
const brokenReceiver = await serveOnLoopback((_request, response) => response.writeHead(500).end());
const [studio, slow] = [simulator.account("openai"), simulator.account("openai", { latencyMs: 300 })];
const service = await startService(catalogueOf({ studio: [studio, { concurrency: 1 }], slow }));
afterAll(() => Promise.all([service.stop(), simulator.stop(), brokenReceiver.stop()]));

async function scrape() {
  const lines = (await service.admin.get("/metrics")).body.matchAll(/^onetake_(.+) (\S+)$/gm);
  return Object.fromEntries([...lines].map(([, series, value]) => [series, Number(value)]));
}

it("is for the admin alone", async () => {
  const statuses = [new Http(service.url), await service.caller(), service.admin].map((who) => who.get("/metrics"));
  expect((await Promise.all(statuses)).map(({ status }) => status)).toEqual([401, 403, 200]);
});

it("counts outcomes, latency, spend and webhook failures, and keeps a tenant's name as text", async () => {
  const caller = await service.caller({ tenant: '播客 "一部" \\' });
  expect(await scrape()).toMatchObject({
    'charged_total{tenant="播客 \\"一部\\" \\\\",currency="USD"}': 0,
    'webhook_tries_total{outcome="failed"}': 0,
    'queue_workers{queue="finish"}': 1,
    storage_faults_total: 0,
  });
  vi.spyOn(service.storage, "put").mockRejectedValueOnce(new StorageError("put", "ENOSPC"));
  const line = { voiceId: "slow", text: "a".repeat(1_000) };
  await caller.run("speech", { ...line, webhookUrl: brokenReceiver.url });
  for (const fault of ["bad_request", "gateway_timeout"] as const) {
    slow.fail(fault);
    await caller.run("speech", line);
  }
  await expect.poll(scrape).toMatchObject({
    'jobs_ended_total{kind="speech",status="Succeeded",code=""}': 1,
    'jobs_ended_total{kind="speech",status="Failed",code="provider_rejected"}': 1,
    'jobs_ended_total{kind="speech",status="Uncertain",code="outcome_unknown"}': 1,
    'jobs{state="uncertain"}': 1,
    'charged_total{tenant="播客 \\"一部\\" \\\\",currency="USD"}': 0.015,
    'webhook_tries_total{outcome="failed"}': expect.toSatisfy((tries) => tries > 0),
    storage_faults_total: 1,
    'provider_calls_total{provider="slow",medium="tts",outcome="delivered"}': 1,
    'provider_call_seconds_bucket{provider="slow",medium="tts",le="+Inf"}': 3,
    'provider_call_seconds_count{provider="slow",medium="tts"}': 3,
  });
  const metrics = await scrape();
  expect(metrics['provider_call_seconds_bucket{provider="slow",medium="tts",le="0.25"}']).toBeLessThanOrEqual(1);
  expect(metrics['provider_call_seconds_sum{provider="slow",medium="tts"}']).toBeGreaterThan(0.59);
});

it("shows a waiting provider's backlog and its age, until they are gone", async () => {
  const caller = await service.caller();
  const lane = { provider: "studio", medium: "tts" } as const;
  await service.queues.lanes.throttle(lane, 60_000);
  await times(3, () => caller.submit("speech", { voiceId: "studio", text: "Waiting." }));
  await expect.poll(scrape).toMatchObject({
    'queue_backlog{queue="tts-studio"}': 3,
    'queue_oldest_seconds{queue="tts-studio"}': expect.toSatisfy((seconds) => seconds > 0.2),
    'provider_waiting{queue="tts-studio",reason="rate_limited"}': 1,
    'provider_waiting{queue="tts-slow",reason=""}': 0,
    'jobs{state="pending"}': 3,
  });
  await service.admin.post("/v1/admin/providers/studio/resume");
  await expect
    .poll(scrape)
    .toMatchObject({ 'queue_backlog{queue="tts-studio"}': 0, 'queue_oldest_seconds{queue="tts-studio"}': 0 });
});

it("keeps its counts, and answers replays, while Redis is full", async () => {
  const caller = await service.caller({ tenant: "while-full" });
  const request = { requestId: "r", confirmExecution: "r", voiceId: "studio", text: "a".repeat(1_000) };
  const release = studio.hold();
  const { id } = await caller.submit("speech", request);
  await expect.poll(() => studio.stats.inFlight).toBe(1);
  await service.redis.config("SET", "maxmemory", "1");
  release();
  expect((await caller.settled(id)).status).toBe("Succeeded");
  expect(await caller.submit("speech", request)).toMatchObject({ id });
  expect((await caller.post("/v1/jobs/speech", { ...request, requestId: "s", confirmExecution: "s" })).status).toBe(
    503,
  );
  await service.meters.flush();

  await service.redis.config("SET", "maxmemory", "0");
  await expect.poll(scrape).toMatchObject({ 'charged_total{tenant="while-full",currency="USD"}': 0.015 });
});
