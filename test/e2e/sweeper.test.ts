import { startWorkers, sweepOnce } from "@onetake/worker";
import { expect, it, onTestFinished, vi } from "vitest";
import { times } from "../support/http.ts";
import { startService } from "../support/service.ts";

const hello = { text: "Hello.", voiceId: "narrator" };

it("runs a job that was admitted but never handed to BullMQ", async () => {
  const service = await startService({ idle: true, loseHandOffs: true });
  onTestFinished(() => service.stop());
  const caller = await service.caller();
  const { id } = await caller.submit("speech", hello);
  expect(await service.queues.get("tts-builtin").count()).toBe(0);

  await service.startWorkers();
  expect(await caller.settled(id)).toMatchObject({ status: "Succeeded" });
});

it("finds a lost hand-off without reading the jobs that are merely waiting", async () => {
  const service = await startService({ idle: true });
  onTestFinished(() => service.stop());
  const caller = await service.caller();
  await times(20, () => caller.submit("speech", hello));
  await expect.poll(() => service.redis.zcard("onetake:due")).toBe(0);
  vi.spyOn(service.queues.get("tts-builtin"), "add").mockRejectedValueOnce(new Error("Connection is closed."));
  const lost = await caller.submit("speech", hello);

  service.clock.aheadMs = 2_100;
  const load = vi.spyOn(service.ledger.jobs, "load");
  await sweepOnce(service);
  expect(load.mock.calls).toEqual([[lost.id, 0]]);
  expect([await service.queues.backlog("tts-builtin"), await service.redis.zcard("onetake:due")]).toEqual([21, 0]);
});

it("joins a paid dialogue after hours in which no worker did", async () => {
  const service = await startService({ idle: true });
  onTestFinished(() => service.stop());
  const caller = await service.caller();
  const speechOnly = await startWorkers(service, service.redis, ["tts"]);
  const { id } = await caller.submit("dialogue", { script: "[A] One.\n[A] Two.", voiceMapping: { A: "narrator" } });
  await expect.poll(async () => (await caller.job(id)).progress.done).toBe(2);
  await speechOnly.close();

  service.clock.aheadMs = 5 * 3_600_000;
  await service.startWorkers();
  expect(await caller.settled(id)).toMatchObject({ status: "Succeeded" });
});

it("fails a job whose calls are still unsent after 24 hours, and lets it be retried", async () => {
  const service = await startService({ idle: true });
  onTestFinished(() => service.stop());
  const caller = await service.caller();
  const { id } = await caller.submit("speech", hello);

  service.clock.aheadMs = 24.1 * 3_600_000;
  await service.startWorkers();
  expect(await caller.settled(id)).toMatchObject({ status: "Failed", error: { code: "deadline_exceeded" } });
  await caller.post(`/v1/jobs/${id}/retry`);
  expect(await caller.settled(id)).toMatchObject({ status: "Succeeded" });
});

it("retries a failing call with growing waits, then fails the job", async () => {
  const voices = { broken: { provider: "local", voice: "en", pricePerMillionChars: 0 } };
  const service = await startService({
    catalogue: { providers: { local: { type: "builtin", timeoutSeconds: 0.001 } }, voices },
    skipBackoffs: true,
  });
  onTestFinished(() => service.stop());
  const caller = await service.caller();
  const { id, error } = await caller.run("speech", { text: "Far too long. ".repeat(100), voiceId: "broken" });

  expect(error).toMatchObject({ code: "provider_unavailable" });
  const sentAt = (await caller.events(id, "sent")).map(({ at }) => Date.parse(at));
  expect(sentAt).toHaveLength(3);
  expect(sentAt[1] - sentAt[0]).toBeGreaterThanOrEqual(1_000);
  expect(sentAt[2] - sentAt[1]).toBeGreaterThanOrEqual(2_000);
});
