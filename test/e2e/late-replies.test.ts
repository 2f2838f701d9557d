import { Onetake } from "@onetake/client";
import { afterAll, expect, it } from "vitest";
import { startSimulator } from "../simulator/index.ts";
import { catalogueOf } from "../support/catalogue.ts";
import { times } from "../support/http.ts";
import { startReceiver } from "../support/receiver.ts";
import { startService } from "../support/service.ts";

const simulator = await startSimulator();
const impatient = (settings = {}, type = "openai") => [simulator.account(type), { timeoutSeconds: 1, ...settings }];
const entries = {
  hundred: impatient({ concurrency: 100, timeoutSeconds: 3 }),
  told: impatient(),
  refusing: impatient({}, "minimax"),
  hole: impatient({ concurrency: 2, maxLateCalls: 4 }),
  brief: impatient({ lateReplySeconds: 1 }),
  hasty: impatient(),
  pictures: impatient({}, "minimax"),
  patient: impatient({ onUncertain: "resend" }),
  agent: impatient(),
};
const accounts = Object.fromEntries(Object.entries(entries).map(([name, [account]]) => [name, account]));
const service = await startService(catalogueOf(entries));
afterAll(() => service.stop().then(simulator.stop));
const { admin } = service;

const say = (caller, voiceId, more = {}) => caller.run("speech", { voiceId, text: "Late.", ...more });
const SETTLING = { status: "Uncertain", error: { cause: "timeout" }, settlesBy: expect.any(String) };

it.concurrent("100 replies that come late all succeed, each paid once", async ({ expect }) => {
  const caller = await service.caller();
  const release = accounts.hundred.hold();
  const jobs = await times(100, (at) => say(caller, "hundred", { text: `Line ${at}` }));
  for (const job of jobs) expect(job).toMatchObject(SETTLING);
  release();
  for (const { id, cost } of jobs) {
    expect(await caller.final(id)).toMatchObject({
      status: "Succeeded",
      settlesBy: null,
      cost: { charged: cost.estimated },
    });
  }
  expect(accounts.hundred.bills).toHaveLength(100);
});

it.concurrent(
  "says until when it listens, and keeps the job from people until then",
  async ({ expect, onTestFinished }) => {
    const [caller, receiver] = await Promise.all([service.caller(), startReceiver()]);
    onTestFinished(receiver.stop);
    const release = accounts.told.hold();
    const { id, settlesBy, cost } = await say(caller, "told", { webhookUrl: receiver.url });
    const [{ at: sentAt }] = await caller.events(id, "sent");
    expect((Date.parse(settlesBy) - Date.parse(sentAt)) / 1_000).toBeCloseTo(901, -1);
    const listed = async (settling) =>
      (await admin.get(`/v1/admin/jobs?tenant=${caller.tenant}&settling=${settling}`)).body.jobs;
    expect([(await listed(true)).length, (await listed(false)).length]).toEqual([1, 0]);
    expect((await caller.get("/v1/uncertain")).body).toMatchObject({
      causes: [],
      settling: { jobs: 1, atStake: cost.estimated },
    });
    const quote = await admin.post("/v1/admin/jobs/bulk", { action: "abandon", ids: [id] });
    expect(quote.body.results[0].warning).toContain("may still come");

    await expect.poll(() => receiver.requests).toHaveLength(1);
    release();
    await expect
      .poll(() => receiver.requests.map(({ body }) => JSON.parse(body).type))
      .toEqual(["job.uncertain", "job.succeeded"]);
    // A program that saw the doubt may ask for a check after it has ended.
    expect((await caller.post(`/v1/jobs/${id}/recover`)).body).toMatchObject({ status: "Succeeded" });
  },
);

it.concurrent("takes a late refusal as proof that the call was free", async ({ expect }) => {
  const caller = await service.caller();
  const release = accounts.refusing.hold();
  // Every picture is withheld, which the simulator says only once the reply is let go.
  accounts.refusing.fail("fewer_images");
  const job = await caller.run("image", { model: "refusing", prompt: "Withheld" });
  expect(job).toMatchObject(SETTLING);
  release();
  expect(await caller.final(job.id)).toMatchObject({
    status: "Failed",
    error: { code: "content_refused" },
    cost: { charged: 0 },
  });
  expect((await caller.get("/v1/usage")).body.total).toMatchObject({ charged: 0, reserved: 0 });
});

it.concurrent("stops sending into a black hole, and goes on when the replies come", async ({ expect }) => {
  const caller = await service.caller();
  const release = accounts.hole.hold();
  const jobs = await times(12, (at) => caller.submit("speech", { voiceId: "hole", text: `Line ${at}` }));
  const lane = { provider: "hole", medium: "tts" };
  const unaccounted = async () => 12 - (await service.ledger.parked.count(lane)) - accounts.hole.bills.length;
  await expect.poll(unaccounted).toBe(0);
  // Late calls have left the concurrency of 2, and one more may have been out as the bound was reached.
  expect([4, 5]).toContain(accounts.hole.bills.length);
  const { jobs: waiting } = (await caller.get("/v1/jobs?status=Pending")).body;
  expect(waiting.flatMap(({ warnings }) => warnings)[0].message).toContain("too many calls unanswered");

  release();
  for (const { id } of jobs) expect((await caller.final(id)).status).toBe("Succeeded");
  expect(accounts.hole.bills).toHaveLength(12);
});

it.concurrent("asks for a person once it has stopped listening", async ({ expect, onTestFinished }) => {
  const [caller, receiver] = await Promise.all([service.caller(), startReceiver()]);
  onTestFinished(receiver.stop);
  accounts.brief.fail("timeout");
  const { id, cost } = await say(caller, "brief", { webhookUrl: receiver.url });
  expect(await caller.final(id)).toMatchObject({ status: "Uncertain", settlesBy: null, error: { cause: "timeout" } });
  await expect
    .poll(() => receiver.requests.map(({ body }) => JSON.parse(body).data.settlesBy === null).sort())
    .toEqual([false, true]);
  expect((await caller.get("/v1/uncertain")).body.causes).toEqual([
    { cause: "timeout", jobs: 1, atStake: cost.estimated },
  ]);
  await expect.poll(() => accounts.brief.stats.inFlight).toBe(0);
});

it.concurrent.for([
  ["speech", "hasty", { voiceId: "hasty", text: "Twice." }],
  ["image", "pictures", { model: "pictures", prompt: "Twice" }],
])("warns a hasty resend of %s, and then counts both charges", async ([kind, name, body], { expect }) => {
  const caller = await service.caller();
  const release = accounts[name].hold();
  const { id, requestId, cost } = await caller.run(kind, body);
  const resent = await caller.post(`/v1/jobs/${id}/recover`, { action: "resend", confirmExecution: requestId });
  expect(resent.body.warnings).toMatchObject([{ message: expect.stringContaining("may still come") }]);
  await expect.poll(() => accounts[name].bills).toHaveLength(2);
  release();
  expect(await caller.final(id)).toMatchObject({ status: "Succeeded" });
  await expect.poll(async () => (await caller.job(id)).cost.charged).toBe(2 * cost.estimated);
});

it.concurrent("does not resend a paid call by itself while it listens", async ({ expect }) => {
  const caller = await service.caller();
  const release = accounts.patient.hold();
  const job = await say(caller, "patient");
  expect(job).toMatchObject(SETTLING);
  release();
  expect([(await caller.final(job.id)).status, accounts.patient.bills.length]).toEqual(["Succeeded", 1]);
});

it.concurrent("keeps the client and the agents' tools waiting", async ({ expect }) => {
  const caller = await service.caller();
  const release = accounts.agent.hold();
  const { id } = await say(caller, "agent");
  const asked = caller.post("/v1/tools/get_task", { task_id: id });
  const waited = await new Onetake({ url: service.url, key: caller.key }).wait(id, { onProgress: release });
  expect([waited.status, (await asked).body.status]).toEqual(["Succeeded", "success"]);
});
