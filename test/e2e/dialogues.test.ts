import { execa } from "execa";
import { afterAll, expect, it } from "vitest";
import { startSimulator } from "../simulator/index.ts";
import { catalogueOf } from "../support/catalogue.ts";
import { startEmptyCluster } from "../support/cluster.ts";
import { download } from "../support/http.ts";
import { startService } from "../support/service.ts";

const simulator = await startSimulator();
const [studio, other] = [simulator.account("openai"), simulator.account("minimax", { sampleRate: 16_000 })];
const service = await startService(
  catalogueOf({ studio: [studio, { concurrency: 1 }], other }, { limits: { speechChars: 20_000 } }),
);
afterAll(() => service.stop().then(simulator.stop));
const caller = await service.caller();

const voiceMapping = { 旁白: "studio", 客人: "other", 音效: null };
const linesOf = (name: string, count: number) =>
  Array.from({ length: count }, (_, at) => `【旁白】${name}第${at + 1}句。`);
const quote = async (kind: string, body: object) =>
  (await caller.post(`/v1/jobs/${kind}`, { requestId: "quote", ...body })).body;

/** Runs a job, and gives its receipt and the texts that it bought. */
async function buy(kind: string, body: Record<string, unknown>) {
  const before = studio.bills.length;
  const receipt = await caller.run(kind, body);
  return { ...receipt, bought: studio.bills.slice(before).map(({ text }) => text) };
}

it("joins voices from two providers, with subtitles that end when the audio does", async () => {
  const request = {
    script: "【旁白】夜深了 <v>。\n【音效】雨声\n【客人】……\n【客人】有人吗？",
    voiceMapping,
    format: "mp3",
  };
  expect((await quote("dialogue", request)).turns.map(({ turn, action }) => `${turn} ${action}`)).toEqual([
    "1 buy",
    "2 skip",
    "3 skip",
    "4 buy",
  ]);

  const { progress, outputs } = await caller.run("dialogue", request);
  expect(progress).toEqual({ done: 2, total: 2 });
  expect(outputs).toMatchObject([{ mediaType: "audio/mpeg" }, { mediaType: "text/vtt" }]);
  const decoded = await execa("ffmpeg", ["-i", "-", "-f", "u8", "-ar", "8000", "-"], {
    input: await download(outputs[0].url),
    encoding: "buffer",
  });
  const subtitles = String(await download(outputs[1].url));
  expect(subtitles).toMatch(/^WEBVTT.*夜深了 &lt;v.*有人吗/s);
  const lastEnd = Number([...subtitles.matchAll(/--> [\d:]*:([\d.]+)/g)].at(-1)![1]);
  for (const seconds of [outputs[0].duration, lastEnd])
    expect(Math.abs(decoded.stdout.length / 8000 - seconds)).toBeLessThan(0.1);
});

it("buys no finished turn again when turn 7 of 10 fails and is retried", async () => {
  studio.fail("content_refused", { match: "重试第7句" });
  const failed = await buy("dialogue", { script: linesOf("重试", 10).join("\n"), voiceMapping });
  expect(failed).toMatchObject({
    status: "Failed",
    error: { code: "content_refused", turn: 7 },
    progress: { done: 6 },
  });

  await caller.post(`/v1/jobs/${failed.id}/retry`);
  const { status, cost } = await caller.settled(failed.id);
  expect([status, cost.charged]).toEqual(["Succeeded", cost.estimated]);
  expect(studio.bills.filter(({ text }) => text.startsWith("重试"))).toHaveLength(10);
});

it("bills 3 calls for 3 lines edited of 60, wherever the others now stand, and outlives its base", async () => {
  const lines = linesOf("修改", 60);
  const base = await buy("dialogue", { script: lines.join("\n"), voiceMapping });
  const script = lines.with(4, "【旁白】甲。").with(30, "【旁白】乙。").with(59, "【旁白】丙。").reverse().join("\n");
  const request = { script, voiceMapping, basedOn: base.id };
  expect(await quote("dialogue", request)).toMatchObject({ calls: 3, reusedCalls: 57 });
  const edited = await buy("dialogue", request);
  expect(edited.bought).toEqual(["丙。", "乙。", "甲。"]);

  const restored = { script: `${lines[4]}\n【旁白】甲。`, voiceMapping, basedOn: [edited.id, base.id] };
  expect(await quote("dialogue", restored)).toMatchObject({ calls: 0, reusedCalls: 2 });

  await caller.request("DELETE", `/v1/jobs/${base.id}`);
  const retaken = await buy("dialogue", { ...request, basedOn: edited.id, retake: [2], format: "mp3" });
  expect([retaken.status, retaken.bought]).toEqual(["Succeeded", ["修改第59句。"]]);
  expect((await caller.submit("dialogue", { ...request, requestId: edited.requestId })).id).toBe(edited.id);
  expect(
    (await (await service.caller()).post("/v1/jobs/dialogue", { ...request, requestId: "r", basedOn: edited.id }))
      .status,
  ).toBe(404);
});

it("splits a long text, and buys only the piece that an edit touches", async () => {
  const text = Array.from({ length: 900 }, (_, at) => `Sentence ${at}. `).join("");
  const base = await buy("speech", { text, voiceId: "studio" });
  expect(base.bought.join("")).toBe(text);
  expect([base.bought.length > 2, base.outputs.length]).toEqual([true, 1]);
  const edited = await buy("speech", { text: text.replace("Sentence 3. ", ""), voiceId: "studio", basedOn: base.id });
  expect([edited.status, edited.bought.length]).toEqual(["Succeeded", 1]);
});

it("keeps the picture when only the title changes or goes", async () => {
  const request = { model: "other", prompt: "A harbour" };
  const base = await caller.run("image", { ...request, title: "Harbor" });
  const bills = other.bills.length;
  const mended = await caller.run("image", { ...request, title: "Harbour", basedOn: base.id });
  const bare = await caller.submit("image", { ...request, basedOn: mended.id });
  expect([mended, bare]).toMatchObject([0, 1].map(() => ({ status: "Succeeded", cost: { estimated: 0, charged: 0 } })));
  expect(new Set([base, mended, bare].map(({ outputs }) => outputs[0].sha256)).size).toBe(3);
  expect(other.bills).toHaveLength(bills);
});

it("answers each job of a batch by itself, in order", async () => {
  const job = { kind: "speech", requestId: "b1", confirmExecution: "b1", text: "One.", voiceId: "other" };
  const jobs = [
    job,
    { ...job, requestId: "b2", confirmExecution: undefined },
    job,
    { ...job, text: "Two." },
    { kind: "video" },
    null,
  ];
  const { results } = (await caller.post("/v1/jobs/batch", { jobs })).body;
  expect(results).toMatchObject([
    { requestId: "b1" },
    { dryRun: true },
    { id: results[0].id },
    { problem: { code: "request_id_conflict" } },
    { problem: { detail: "kind must be one of: speech, dialogue, book, image, cards." } },
    { problem: { code: "invalid_request" } },
  ]);
  expect((await caller.post("/v1/jobs/batch", { jobs: Array(1001).fill(job) })).body.detail).toContain("at most 1000");
});

it("loses nothing when the worker is killed between the last call and the join", async ({ onTestFinished }) => {
  const { accounts, deployment, caller } = await startEmptyCluster(onTestFinished, (simulator) => ({
    studio: simulator.account("openai"),
  }));
  const sender = await deployment.worker(["--only", "tts"]);
  const { id } = await caller.submit("dialogue", {
    script: linesOf("中断", 5).join("\n"),
    voiceMapping: { 旁白: "studio" },
  });
  await expect.poll(() => caller.job(id)).toMatchObject({ status: "Pending", progress: { done: 5 } });
  await sender.stop("SIGKILL");
  await deployment.worker();
  expect([(await caller.settled(id)).status, accounts.studio.bills.length]).toEqual(["Succeeded", 5]);
});
