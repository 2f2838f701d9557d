/**
 * Has a release store a job in every state, for `e2e/released-data.test.ts` to open. Run it once for each format:
 *   node scripts/run.js test/release/capture.ts RELEASE/dist/onetake.js test/release/format-N
 */
import { cp, mkdir, mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { startRedisProcess } from "@onetake/testing/redis";
import { until } from "@onetake/testing/until";
import { execa } from "execa";
import { Redis } from "ioredis";
import { stringify } from "yaml";
import { startSimulator } from "../simulator/index.ts";
import { ADMIN_KEY, Http, newCaller } from "../support/http.ts";
import { startProcess } from "../support/processes.ts";
import { startReceiver } from "../support/receiver.ts";
import { openAccounts, PUBLIC_URL } from "./accounts.ts";

const [program, out] = process.argv.slice(2).map((path) => resolve(path));
const signal = AbortSignal.timeout(120_000);
const folder = await mkdtemp(join(tmpdir(), "onetake-capture-"));
const [redis, simulator, receiver] = await Promise.all([startRedisProcess(), startSimulator(), startReceiver()]);
const { accounts, catalogue, variables } = openAccounts(simulator);
await writeFile(join(folder, "onetake.yaml"), stringify(catalogue));

const env = {
  ...variables,
  PORT: "0",
  REDIS_URL: redis.url,
  ONETAKE_ADMIN_KEY: ADMIN_KEY,
  ONETAKE_PUBLIC_URL: PUBLIC_URL,
  ONETAKE_WEBHOOK_ALLOW: "127.0.0.1",
};
const start = (...args: string[]) => startProcess([program, ...args], folder, env);
const api = start("api");
const [, url] = await api.printed(/"url":"([^"]+)","msg":"api is ready"/);
const admin = new Http(url, ADMIN_KEY);
const callers = {
  plain: await newCaller(url, { tenant: "书店", budget: { period: "month", maxCost: 5 } }),
  approved: await newCaller(url, { tenant: "书店", approveAbove: 0 }),
  reviewed: await newCaller(url, { tenant: "书店", review: true }),
};
const caller = callers.plain;

const jobs: Record<string, { id: string; key: string; kind: string; request: object }> = {};
async function submit(name: string, kind: string, fields: object, by = caller) {
  const request = { requestId: name, ...fields };
  const { id } = await by.submit(kind, request);
  jobs[name] = { id, key: by.key!, kind, request };
  return id;
}
const say = (name: string, more = {}, by = caller) =>
  submit(name, "speech", { text: name, voiceId: "studio", ...more }, by);
const play = (name: string, lines: number) =>
  submit(name, "dialogue", {
    script: Array.from({ length: lines }, (_, at) => `【旁白】${name} ${at + 1}`).join("\n"),
    voiceMapping: { 旁白: "studio" },
    gapSeconds: 0,
  });
const seen = (id: string, type: string) => until(signal, async () => (await caller.events(id, type)).length > 0, 50);
async function lose(name: string) {
  accounts.studio.fail("reset_after", { match: name });
  const id = await say(name);
  await seen(id, "uncertain");
  return id;
}

const worker = start("worker");
await caller.settled(await say("speech", { metadata: { 集: "1" } }));
await caller.settled(await play("dialogue", 2));
await caller.settled(await play("long", 21));
await caller.settled(await submit("image", "image", { prompt: "雨夜", model: "poster", width: 512, height: 512 }));
await caller.settled(await submit("titled", "image", { prompt: "书", model: "poster", title: "第一集" }));
accounts.studio.fail("no_credit");
await caller.settled(await say("failed"));
await caller.post(`/v1/jobs/${await say("canceled", {}, callers.approved)}/cancel`);
await caller.request("DELETE", `/v1/jobs/${(await caller.settled(await say("deleted"))).id}`);
await caller.post(`/v1/jobs/${await lose("abandoned")}/recover`, { action: "abandon" });
await lose("uncertain");
const checking = await lose("checking");
await say("approval", {}, callers.approved);
await seen(await say("review", {}, callers.reviewed), "held");
const connection = new Redis(redis.url);
await until(signal, async () => (await connection.zcard("onetake:to-pack")) === 0, 50);
receiver.answer = 500;
await seen(await say("webhook", { webhookUrl: receiver.url }), "webhook_failed");
accounts.tasks.hold();
await seen(await submit("task", "image", { prompt: "task", model: "tasks" }), "accepted");
await worker.stop("SIGKILL");

const speechOnly = start("worker", "--only", "tts");
const joining = await play("joining", 2);
await until(signal, async () => (await caller.job(joining)).progress.done === 2, 50);
accounts.studio.hold();
await seen(await say("sending"), "sent");
await speechOnly.stop("SIGKILL");
await caller.post(`/v1/jobs/${checking}/recover`);
await say("queued");

const described = Object.entries(jobs).map(async ([name, { id, ...job }]) => [
  name,
  { ...job, receipt: await caller.job(id), events: await caller.events(id) },
]);
const facts = {
  capturedAt: new Date().toISOString(),
  receiverUrl: receiver.url,
  webhookSecret: (await caller.get("/v1/webhooks/secret")).body.secret,
  usage: (await admin.get("/v1/usage")).body,
  jobs: Object.fromEntries(await Promise.all(described)),
};
await mkdir(out);
await writeFile(join(out, "facts.json"), JSON.stringify(facts, null, 2));
await execa("redis-cli", ["-u", redis.url, "--rdb", join(out, "redis.rdb")]);
await cp(join(folder, ".onetake/files"), join(out, "files"), { recursive: true });
await api.stop();
await Promise.all([redis.stop(), rm(folder, { recursive: true })]);
process.exit(0);
