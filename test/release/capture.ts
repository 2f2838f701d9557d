/**
 * Has a release store a job in every state, for `e2e/released-data.test.ts` to open. It made format 1's data:
 *   node scripts/run.js test/release/capture.ts RELEASE/dist/onetake.js test/release/format-N
 */
import { resolve } from "node:path";
import { until } from "@onetake/testing/until";
import { startSimulator } from "../simulator/index.ts";
import { newCaller } from "../support/http.ts";
import { startReceiver } from "../support/receiver.ts";
import { openAccounts } from "./accounts.ts";
import { describeJobs, startRelease, type StoredJob } from "./release.ts";

const [program, out] = process.argv.slice(2).map((path) => resolve(path));
const signal = AbortSignal.timeout(120_000);
const [simulator, receiver] = await Promise.all([startSimulator(), startReceiver()]);
const { accounts, ...settings } = openAccounts(simulator);
const release = await startRelease(program, settings);
const { url, start } = release;
const callers = {
  plain: await newCaller(url, { tenant: "书店", budget: { period: "month", maxCost: 5 } }),
  approved: await newCaller(url, { tenant: "书店", approveAbove: 0 }),
  reviewed: await newCaller(url, { tenant: "书店", review: true }),
};
const caller = callers.plain;

const jobs: Record<string, StoredJob> = {};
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
await release.allPacked(signal);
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

await release.save(out, {
  receiverUrl: receiver.url,
  webhookSecret: (await caller.get("/v1/webhooks/secret")).body.secret,
  jobs: await describeJobs(caller, jobs),
});
await release.stop();
await release.refuseLocalPaths(out);
process.exit(0);
