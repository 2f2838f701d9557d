import { mkdtempSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { copyLedger, fileStem } from "@onetake/ledger";
import { copyMissingFiles } from "@onetake/server/backup/files";
import { mendBackup } from "@onetake/server/backup/mend";
import { DiskStorage } from "@onetake/storage";
import { startRedisProcess } from "@onetake/testing/redis";
import { auditOnce } from "@onetake/worker";
import { execa } from "execa";
import sharp from "sharp";
import { expect, it, onTestFinished } from "vitest";
import { startSimulator } from "../simulator/index.ts";
import { tone } from "../simulator/media.ts";
import { catalogueOf } from "../support/catalogue.ts";
import { startEmptyCluster } from "../support/cluster.ts";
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
  const { accounts, redis, deployment, caller } = await startEmptyCluster(onTestFinished, open);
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

/** Backs a service up, with the second database of its Redis for a snapshot. Nothing may be under way at either time. */
async function backUp(service) {
  const { redis, storage, catalogue, now } = service;
  const folder = mkdtempSync(join(tmpdir(), "onetake-saved-"));
  const [snapshot, saved] = [redis.duplicate({ db: 1 }), new DiskStorage(folder)];
  onTestFinished(() => (snapshot.disconnect(), rmSync(folder, { recursive: true })));
  await copyLedger(redis, snapshot);
  await copyMissingFiles(storage, saved);
  async function restore() {
    const mended = await mendBackup(snapshot, { saved, storage, timeZone: catalogue.timeZone, now });
    await redis.flushdb();
    await copyLedger(snapshot, redis);
    // The steps that the restore has made are then due to the sweeper.
    service.clock.aheadMs += 10_000;
    return mended;
  }
  return { folder, saved, restore };
}

const picture = (background) =>
  sharp({ create: { width: 300, height: 300, channels: 3, background } })
    .png()
    .toBuffer();
const filesIn = (folder) =>
  readdirSync(folder, { recursive: true, encoding: "utf8" }).filter((name) => /\./.test(name));

it("keeps what was revoked, withdrawn or erased since the backup so, and nothing else", async () => {
  const simulator = await startSimulator();
  const studio = simulator.account("openai");
  const show = {
    type: "podcast",
    tenant: "t",
    title: "T",
    description: "D",
    category: "Arts",
    language: "en",
    ownerEmail: "owner@example.com",
  };
  const service = await startService(catalogueOf({ studio }, { channels: { show } }));
  onTestFinished(() => service.stop().then(simulator.stop));
  const { admin, clock } = service;
  const [caller, leaked] = await times(2, () => service.caller({ tenant: "t" }));
  const speak = (text, by = caller) => by.run("speech", { voiceId: "studio", text, format: "mp3", reuse: true });
  const [secret, aired] = [await speak("A secret."), await speak("On the air.")];
  const held = await (await service.caller({ approveAbove: 0 })).submit("speech", { voiceId: "studio", text: "Held." });
  const decide = (id, action) => admin.post(`/v1/admin/drafts/${id}/${action}`);
  const publish = async (id) => {
    await decide(id, "approve");
    await caller.post(`/v1/drafts/${id}/publish`, {}, { prefer: "wait=60" });
  };
  const [pulled, returned, wiped] = await times(3, async (at) => {
    const { body } = await caller.post("/v1/drafts", {
      platform: "show",
      title: `E${at}`,
      content: "N",
      audio: aired.id,
    });
    await publish(body.id);
    return body.id;
  });
  const save = (id) => admin.request("PUT", `/v1/admin/episodes/${id}`, { revision: 0, content: { script: "A: Hi." } });
  const [dropped, rewritten] = [crypto.randomUUID(), crypto.randomUUID()];
  await Promise.all([dropped, rewritten].map(save));
  const file = (await caller.post("/v1/files", await picture("red"))).body;
  // These two are taken back and then made again, all before the backup.
  await decide(returned, "withdraw");
  await admin.request("DELETE", `/v1/admin/episodes/${rewritten}`);
  clock.aheadMs += 1_000;
  await Promise.all([publish(returned), save(rewritten)]);
  const session = await admin.post("/admin/sign-in", `key=${ADMIN_KEY}`, {
    "content-type": "application/x-www-form-urlencoded",
  });
  const cookie = session.headers.get("set-cookie")!.split(";")[0];
  const signedIn = async () => (await new Http(service.url).get("/v1/admin/keys", { cookie })).status;
  expect(await signedIn()).toBe(200);
  const { restore } = await backUp(service);

  await admin.request("DELETE", `/v1/admin/keys/${leaked.keyId}`);
  await Promise.all([decide(pulled, "withdraw"), decide(wiped, "withdraw")]);
  const { previewUrl } = (await caller.get(`/v1/drafts/${wiped}`)).body;
  await decide(wiped, "erase");
  await admin.post(`/v1/admin/jobs/${held.id}/reject`);
  for (const { id } of [secret, held]) await admin.request("DELETE", `/v1/jobs/${id}`);
  await admin.request("DELETE", `/v1/admin/episodes/${dropped}`);
  await caller.request("DELETE", `/v1/files/${file.id}`);
  const files = filesIn(service.folder);
  expect(await restore()).toMatchObject({ takenBack: 8, copied: 0, open: 0 });

  expect(filesIn(service.folder)).toEqual(files);
  expect([(await leaked.get("/v1/jobs")).status, await signedIn()]).toEqual([401, 401]);
  expect((await caller.get("/feeds/show.xml")).body.match(/<title>E\d/g)).toEqual(["<title>E1"]);
  expect((await caller.post(`/v1/drafts/${pulled}/publish`)).status).toBe(409);
  expect((await fetch(previewUrl)).status).toBe(404);
  expect(JSON.stringify((await caller.get("/v1/jobs")).body)).not.toContain('"E2"');
  expect(await caller.job(secret.id)).toMatchObject({ input: null, outputs: [], cost: secret.cost });
  expect(await admin.job(held.id)).toMatchObject({ status: "Failed", input: null });
  expect((await admin.get("/v1/admin/episodes")).body.episodes.map(({ id }) => id)).toEqual([rewritten]);
  expect((await caller.get("/v1/files")).body.files).toEqual([]);
  await Promise.all([speak("A secret."), speak("On the air.")]);
  expect(studio.bills.map(({ text }) => text)).toEqual(["A secret.", "On the air.", "A secret."]);
});

it("finds the results that came since the backup by a fallback or a retry, and remembers whose voice they are", async () => {
  const simulator = await startSimulator();
  const [main, spare] = [simulator.account("openai"), simulator.account("minimax")];
  const { catalogue, variables } = catalogueOf({ main, spare });
  catalogue.voices["main"].fallback = "spare";
  const service = await startService({ catalogue, variables });
  onTestFinished(() => service.stop().then(simulator.stop));
  const switchTo = (enabled) => service.admin.request("PUT", "/v1/admin/providers/main", { enabled });
  const caller = await service.caller({ approveAbove: 0 });
  const approve = ({ id }) => service.admin.post(`/v1/admin/jobs/${id}/approve`);
  const moved = await caller.submit("dialogue", { script: "A: One.\nA: Two.", voiceMapping: { A: "main" } });
  const retried = await caller.submit("speech", { voiceId: "main", text: "Again." });
  main.fail("bad_request");
  await approve(retried);
  expect((await caller.settled(retried.id)).status).toBe("Failed");
  const { restore } = await backUp(service);

  await service.admin.post(`/v1/jobs/${retried.id}/retry`);
  await caller.settled(retried.id);
  await switchTo(false);
  await approve(moved);
  const ended = () => times(2, (at) => caller.settled([moved, retried][at].id));
  const factsOf = (jobs) => jobs.map(({ status, cost, outputs }) => [status, cost.charged, outputs[0].sha256]);
  const before = factsOf(await ended());
  expect(await restore()).toMatchObject({ open: 0 });

  expect(factsOf(await ended())).toEqual(before);
  expect([main.bills.length, spare.bills.length]).toEqual([1, 2]);
  const reusedOf = async (voiceId) =>
    (await caller.post("/v1/jobs/speech", { requestId: "q", voiceId, text: "Two.", reuse: true })).body.reusedCalls;
  expect([await reusedOf("main"), await reusedOf("spare")]).toEqual([0, 1]);
});

it("keeps each content once, in a backup and in the storage that it is restored to", async () => {
  const folders = [0, 1, 2].map(() => mkdtempSync(join(tmpdir(), "onetake-saved-")));
  onTestFinished(() => folders.forEach((folder) => rmSync(folder, { recursive: true })));
  const [own, saved, restored] = folders.map((folder) => new DiskStorage(folder));
  const contentOf = (at) => Buffer.alloc(at < 2 ? 2_100_000 : 200_000, at < 30 ? "shared" : "other");
  const names = await times(31, async (at) => {
    const name = `${`${at % 3}`.repeat(38)}${`${at}`.padStart(2, "0")}.input`;
    return own.put(name, contentOf(at)).then(() => name);
  });
  expect([await copyMissingFiles(own, saved), await copyMissingFiles(saved, restored)]).toEqual([31, 31]);
  for (const folder of folders.slice(1))
    expect(new Set(filesIn(folder).map((name) => statSync(join(folder, name)).ino)).size).toBe(3);
  for (const [at, name] of names.entries()) expect((await restored.read(name))!.equals(contentOf(at))).toBe(true);
});
