import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { fileStem } from "@onetake/ledger";
import { startRedisProcess } from "@onetake/testing/redis";
import { auditOnce } from "@onetake/worker";
import { execa } from "execa";
import { expect, it, onTestFinished } from "vitest";
import { startSimulator } from "../simulator/index.ts";
import { tone } from "../simulator/media.ts";
import { catalogueOf } from "../support/catalogue.ts";
import { startCluster } from "../support/cluster.ts";
import { ADMIN_KEY, download, Http, newCaller, times } from "../support/http.ts";
import { Deployment, ONETAKE } from "../support/processes.ts";
import { startService } from "../support/service.ts";

const onetake = ({ folder }, words: string[]) => execa(process.execPath, [ONETAKE, ...words], { cwd: folder });

it("restores a backup that was taken while running", async () => {
  const deployment = new Deployment();
  onTestFinished(() => deployment.stop("SIGTERM"));
  const first = await deployment.up();
  const key = readFileSync(join(deployment.folder, ".onetake/caller-key"), "utf8").trim();
  const request = { requestId: "kept", text: "Keep this.", voiceId: "narrator" };
  const { id, outputs } = await new Http(first.url, key).run("speech", request);
  const audio = await download(outputs[0].url);

  await onetake(deployment, ["backup", "saved"]);
  await first.stop();
  rmSync(join(deployment.folder, ".onetake"), { recursive: true });

  await onetake(deployment, ["restore", "saved"]);
  const restored = await deployment.up();
  const replay = await new Http(restored.url, key).submit("speech", request);
  expect(replay).toMatchObject({ id, status: "Succeeded" });
  expect(await download(replay.outputs[0].url)).toEqual(audio);
});

it("finishes a restored backup's queued jobs from their files, and buys none again", async () => {
  const open = (simulator) => ({ studio: simulator.account("openai") });
  const { accounts, redis, deployment, worker, caller } = await startCluster(onTestFinished, open);
  await worker.stop();
  const jobs = await times(5, (at) => caller.submit("speech", { voiceId: "studio", text: `Line ${at}.` }));
  const folder = mkdtempSync(join(deployment.folder, "restored-"));
  await execa("redis-cli", ["-u", redis.url, "--rdb", join(folder, "appendonly.aof")]);
  await deployment.worker();
  const delivered = await Promise.all(jobs.map(({ id }) => caller.settled(id)));

  const restored = await startRedisProcess(["--dir", folder]);
  onTestFinished(restored.stop);
  const env = { REDIS_URL: restored.url };
  const again = new Http((await deployment.api(env)).url, caller.key);
  expect((await again.job(jobs[0].id)).status).toBe("Pending");
  await deployment.worker([], env);
  for (const { id, cost, outputs } of delivered) {
    expect(await again.settled(id)).toMatchObject({ cost, outputs: [{ sha256: outputs[0].sha256 }] });
  }
  expect(accounts.studio.bills).toHaveLength(5);
});

it.for([0, 25])("finishes a whole file, and doubts a damaged one, %i hours after the backup", async (hours) => {
  const simulator = await startSimulator();
  const studio = simulator.account("openai");
  const service = await startService({ ...catalogueOf({ studio }), idle: true });
  onTestFinished(() => service.stop().then(simulator.stop));
  const caller = await service.caller();
  const audio = await tone({ format: "wav", seconds: 1, sampleRate: 16_000 });
  const ids: string[] = [];
  for (const bytes of [audio, audio.subarray(0, 1_000)]) {
    const { id } = await caller.submit("speech", { voiceId: "studio", text: "Bought already." });
    await service.storage.put(`${fileStem((await service.ledger.jobs.get(id)).job, 0, 1, 0)}.wav`, bytes);
    ids.push(id);
  }

  service.clock.aheadMs = hours * 3_600_000;
  await service.startWorkers();
  const ended = await Promise.all(ids.map((id) => caller.settled(id)));
  expect([...ended.map(({ status }) => status), studio.bills.length]).toEqual(["Succeeded", "Uncertain", 0]);
});

it("holds a restored job for approval even when it is over a day old, or its caller retries it", async () => {
  const simulator = await startSimulator();
  const service = await startService({ ...catalogueOf({ studio: simulator.account("openai") }), idle: true });
  onTestFinished(() => service.stop().then(simulator.stop));
  const caller = await service.caller();
  const { id } = await caller.submit("speech", { voiceId: "studio", text: "From an old backup." });
  service.clock.aheadMs = 25 * 3_600_000;
  await service.ledger.halts.haltForRestore();
  await auditOnce(service);
  expect(await caller.job(id)).toMatchObject({ status: "Pending", stage: "awaiting_approval" });

  service.clock.aheadMs += 1_000;
  for (const action of ["cancel", "retry"]) await caller.post(`/v1/jobs/${id}/${action}`);
  await service.startWorkers();
  await expect.poll(() => caller.job(id)).toMatchObject({ stage: "awaiting_approval" });
  await service.admin.post(`/v1/admin/jobs/${id}/approve`);
  expect((await caller.settled(id)).status).toBe("Succeeded");
});

it("buys no call from a restored backup until a person agrees, and says which files are gone", async () => {
  const simulator = await startSimulator();
  const studio = simulator.account("openai");
  const { catalogue, variables } = catalogueOf({ studio: [studio, { concurrency: 1 }] });
  const deployment = new Deployment({ ...variables, ONETAKE_ADMIN_KEY: ADMIN_KEY }, catalogue);
  onTestFinished(() => deployment.stop("SIGTERM").then(simulator.stop));
  const first = await deployment.up();
  const caller = await newCaller(first.url);
  const speak = (text: string) => caller.submit("speech", { voiceId: "studio", text });
  const done = await caller.settled((await speak("Done.")).id);
  const release = studio.hold();
  await speak("Out.");
  await expect.poll(() => studio.bills).toHaveLength(2);
  const queued = await speak("Canceled after the backup.");
  await onetake(deployment, ["backup", "saved"]);
  await caller.post(`/v1/jobs/${queued.id}/cancel`);
  await caller.request("DELETE", `/v1/jobs/${done.id}`);
  release();
  await first.stop();
  rmSync(join(deployment.folder, "saved/files"), { recursive: true });

  await onetake(deployment, ["restore", "saved"]);
  const again = new Http((await deployment.up()).url, caller.key);
  await expect.poll(() => again.job(queued.id)).toMatchObject({ stage: "awaiting_approval" });
  expect(await again.job(done.id)).toMatchObject({ warnings: [{ code: "deleted" }] });
  expect(studio.bills).toHaveLength(2);
});
