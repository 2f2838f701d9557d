import { readdir } from "node:fs/promises";
import { expireDraftsOnce } from "@onetake/publishing";
import { expireJobsOnce } from "@onetake/worker";
import sharp from "sharp";
import { afterAll, expect, it, onTestFinished } from "vitest";
import { startSimulator } from "../simulator/index.ts";
import { catalogueOf } from "../support/catalogue.ts";
import { download, times } from "../support/http.ts";
import { startService } from "../support/service.ts";

const DAY_MS = 24 * 60 * 60_000;
const SHOW = {
  type: "podcast",
  tenant: "show",
  title: "Show",
  description: "A show",
  language: "en",
  category: "Arts",
  ownerEmail: "owner@example.com",
};

const simulator = await startSimulator();
afterAll(simulator.stop);

async function start(retention?: object) {
  const account = simulator.account("openai");
  const service = await startService(catalogueOf({ studio: account }, { retention, channels: { show: SHOW } }));
  onTestFinished(() => service.stop());
  async function passDays(days: number) {
    service.clock.aheadMs += days * DAY_MS;
    await expireDraftsOnce(service);
    while (await expireJobsOnce(service));
  }
  const files = async () =>
    (await readdir(service.folder, { recursive: true })).filter((name) => /\.(?!marker)/.test(name));
  return { service, account, passDays, files, caller: await service.caller({ tenant: "show" }) };
}

const line = (text: string, more = {}) => ({ voiceId: "studio", text, ...more });
const talk = { script: "Ana: One.\nAna: Two.\nAna: Three.", voiceMapping: { Ana: "studio" } };

it("deletes nothing unless it is set, and then reaches older jobs too", async () => {
  const { service, caller, passDays, files } = await start();
  await caller.run("speech", line("Kept."));
  await passDays(4_000);
  expect(await files()).toHaveLength(1);
  service.catalogue.retention.filesDays = 30;
  await expect.poll(files).toEqual([]);
});

it("removes a dialogue's pieces, then its files, then the job, and answers a replay throughout", async () => {
  const { service, account, caller, passDays, files } = await start({ piecesDays: 7, filesDays: 30, jobsDays: 90 });
  const request = { ...talk, requestId: "第一集".repeat(50), metadata: { customer: "42" } };
  const made = await caller.run("dialogue", request);
  const day = made.createdAt.slice(0, 10);
  const usage = async () => (await caller.get(`/v1/usage?from=${day}&to=${day}`)).body.total;
  const spent = await usage();
  const retake = () => caller.post("/v1/jobs/dialogue", { ...talk, requestId: "again", basedOn: made.id });

  await passDays(6);
  expect((await retake()).body).toMatchObject({ calls: 0, reusedCalls: 3 });
  await passDays(2);
  expect(await files()).toHaveLength(2);
  expect((await retake()).body).toMatchObject({
    calls: 3,
    reusedCalls: 0,
    cost: { estimated: made.cost.charged },
    expiredBases: [made.id],
  });
  expect(await download(made.streamUrl)).toEqual(await download(made.outputs[0].url));

  await passDays(23);
  expect(await files()).toEqual([]);
  const emptied = {
    id: made.id,
    status: "Succeeded",
    outputs: [],
    cost: made.cost,
    streamUrl: null,
    nextAction: "fix_and_resubmit",
    expiredAt: expect.any(String),
  };
  expect(await caller.run("dialogue", request)).toMatchObject({ ...emptied, input: made.input });

  await passDays(60);
  const { createdAt, finishedAt, requestId } = made;
  expect(await caller.run("dialogue", request)).toMatchObject({
    ...emptied,
    createdAt,
    finishedAt,
    requestId,
    input: null,
  });
  expect((await caller.post("/v1/jobs/dialogue", request)).body).toMatchObject({ existingJobId: made.id, calls: 0 });
  await expect(caller.run("dialogue", { ...request, script: "Ana: Other." })).rejects.toThrow("409");
  expect((await caller.get(`/v1/jobs/${made.id}`)).body.detail).toContain("expired");
  expect((await retake()).body.detail).toContain("expired");
  expect((await caller.get("/v1/jobs")).body.jobs).toEqual([]);
  expect((await service.redis.keys("onetake:*")).filter((key) => /:(job|events|requests|index):/.test(key))).toEqual(
    [],
  );
  expect(await service.redis.exists("onetake:signatures")).toBe(0);
  expect([account.bills.length, await usage()]).toEqual([3, spent]);
  await (await service.caller()).run("dialogue", request);
  expect(account.bills).toHaveLength(6);
});

it("answers replays of an expired picture, of a failure, of OpenAI's route and of a tool, and buys nothing", async () => {
  const { account, caller, passDays } = await start({ jobsDays: 1 });
  const speak = () =>
    caller.post(
      "/openai/v1/audio/speech",
      { model: "tts-1", voice: "studio", input: "Hi." },
      { "idempotency-key": "front" },
    );
  const picture = await caller.run("image", { requestId: "picture", prompt: "A lighthouse" });
  await speak();
  account.fail("no_credit");
  await caller.run("speech", line("Fails.", { requestId: "failed" }));
  await passDays(2);

  const { model, width, height } = picture.input;
  for (const spelledOut of [{}, { model, width, height }])
    expect((await caller.run("image", { requestId: "picture", prompt: "A lighthouse", ...spelledOut })).id).toBe(
      picture.id,
    );
  expect(await caller.run("speech", line("Fails.", { requestId: "failed" }))).toMatchObject({
    status: "Failed",
    error: { code: "provider_quota" },
    nextAction: "fix_and_resubmit",
  });
  expect((await speak()).body.error.message).toContain("expired");
  expect(JSON.stringify((await caller.post("/v1/tools/get_task", { request_id: "picture" })).body)).toContain(
    "expired",
  );
  expect(account.bills).toHaveLength(2);
});

it("keeps what is held, in doubt or used by a draft, and counts from when a job ends", async () => {
  const { service, account, caller, passDays } = await start({ piecesDays: 1, filesDays: 2, jobsDays: 3 });
  const reviewer = await service.caller({ tenant: "show", review: true });
  const held = await reviewer.submit("speech", line("Held."));
  await expect.poll(async () => (await caller.job(held.id)).stage).toBe("awaiting_review");
  account.fail("reset_after", { match: "Two" });
  const doubtful = await caller.run("dialogue", talk);
  const episode = await caller.run("speech", line("An episode.", { format: "mp3" }));
  const draft = (
    await caller.post("/v1/drafts", { platform: "show", title: "One", content: "Notes", audio: episode.id })
  ).body;

  await passDays(100);
  expect((await download(draft.audioUrl)).length).toBeGreaterThan(0);
  await caller.post(`/v1/jobs/${doubtful.id}/recover`, { action: "resend", confirmExecution: doubtful.requestId });
  expect((await caller.settled(doubtful.id)).status).toBe("Succeeded");
  await service.admin.post(`/v1/admin/jobs/${held.id}/approve`);
  const next = await caller.run("speech", line("A better one.", { format: "mp3" }));
  await caller.post("/v1/drafts", {
    platform: "show",
    title: "One",
    content: "Notes",
    audio: next.id,
    replaces: draft.id,
  });

  await passDays(1.5);
  expect((await download((await caller.job(held.id)).outputs[0].url)).length).toBeGreaterThan(0);
  await passDays(2);
  expect((await caller.get("/v1/jobs")).body.jobs.map(({ id }) => id)).toEqual([next.id]);
});

it("erases a rejected draft after its days, and then lets its job go", async () => {
  const { service, caller, passDays, files } = await start({ filesDays: 2 });
  const { id: audio } = await caller.run("speech", line("An episode.", { format: "mp3" }));
  const { body: draft } = await caller.post("/v1/drafts", { platform: "show", title: "One", content: "Notes", audio });
  await passDays(5);
  await service.admin.post(`/v1/admin/drafts/${draft.id}/reject`);
  await passDays(1.5);
  await download(draft.audioUrl);
  await passDays(1.5);
  expect([(await fetch(draft.previewUrl)).status, await files()]).toEqual([404, []]);
});

it("comes back to a job that it passed over while its figure was switched off", async () => {
  const { service, passDays, files } = await start({ piecesDays: 1, filesDays: 2 });
  const caller = await service.caller({ review: true });
  const { id } = await caller.submit("speech", line("Held."));
  await expect.poll(async () => (await caller.job(id)).stage).toBe("awaiting_review");
  await passDays(3);
  service.catalogue.retention.filesDays = undefined;
  await service.admin.post(`/v1/admin/jobs/${id}/approve`);
  await passDays(3);
  expect(await files()).toHaveLength(1);
  service.catalogue.retention.filesDays = 2;
  await expect.poll(files).toEqual([]);
});

it("removes an upload that has not been used, and gives its room back", async () => {
  const { service, caller, files } = await start({ filesDays: 10 });
  const upload = async (width: number) =>
    (
      await caller.post(
        "/v1/files",
        await sharp({ create: { width, height: 64, channels: 3, background: "red" } })
          .png()
          .toBuffer(),
      )
    ).body;
  const [used] = [await upload(64), await upload(65)];
  service.clock.aheadMs += 9 * DAY_MS;
  await caller.get(`/v1/files?sha256=${used.sha256}`);
  service.clock.aheadMs += 2 * DAY_MS;
  await expect.poll(async () => (await caller.get("/v1/files")).body.files).toEqual([used]);
  expect(await files()).toHaveLength(1);
  expect(await service.redis.hget("onetake:uploads:show", "bytes")).toBe("65536");
});

it("lists jobs by before and by metadata, where a blank value matches only a blank", async () => {
  const { service, caller } = await start();
  const submit = async (metadata: object) => (await caller.submit("speech", line("Hi.", { metadata }))).id;
  const [first, other] = await times(2, (at) => submit({ 客户: `a=b&${at}`, "a.b": "c" }));
  service.clock.aheadMs += 3 * DAY_MS;
  const later = await submit({ 客户: "a=b&0" });
  const list = async (query: Record<string, string>) => {
    const { status, body } = await caller.get(`/v1/jobs?${new URLSearchParams(query)}`);
    return body.jobs?.map(({ id }) => id).sort() ?? status;
  };
  const before = new Date(Date.now() + 2 * DAY_MS).toISOString();
  expect(await list({ "metadata.客户": "a=b&0" })).toEqual([first, later]);
  expect(await list({ "metadata.客户": "a=b&0", before })).toEqual([first]);
  expect(await list({ "metadata.a.b": "c", before: before.slice(0, 10) })).toEqual([first, other].sort());
  expect(await list({ "metadata.客户": "" })).toEqual([]);
  for (const query of [{ "metadata.__proto__": "x" }, { metadata: "x" }, { before: "last week" }])
    expect(await list(query)).toBe(400);
});

it("warns of a Redis that is filling up while it still takes jobs", async () => {
  const { service, caller } = await start();
  const roomOf = async () => (await caller.get("/v1/diagnosis")).body.room;
  const { redis, disk } = await roomOf();
  expect([redis.isLow, disk.limitBytes > disk.usedBytes]).toEqual([false, true]);
  await service.redis.setrange("ballast", 20_000_000, "x");
  await service.redis.config("SET", "maxmemory", Math.round((await roomOf()).redis.usedBytes / 0.85));
  expect((await service.admin.get("/metrics")).body).toContain('onetake_room_low{store="redis"} 1');
  expect((await caller.run("speech", line("Still room."))).status).toBe("Succeeded");
});
