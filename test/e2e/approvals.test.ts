import { afterAll, expect, it } from "vitest";
import { startSimulator } from "../simulator/index.ts";
import { catalogueOf } from "../support/catalogue.ts";
import { download, times } from "../support/http.ts";
import { startReceiver } from "../support/receiver.ts";
import { startService } from "../support/service.ts";

const [simulator, receiver] = await Promise.all([startSimulator(), startReceiver()]);
const [studio, other] = [simulator.account("openai"), simulator.account("openai")];
const service = await startService(catalogueOf({ studio: [studio, { concurrency: 1 }], other }));
afterAll(() => Promise.all([service.stop(), simulator.stop(), receiver.stop()]));
const { admin } = service;

const stageOf = (caller, id: string) => async () => (await caller.job(id)).stage;

it("sends nothing before approval, and gives the caller no file before review", async () => {
  const caller = await service.caller({ approveAbove: 0, review: true });
  const colleague = await service.caller({ tenant: caller.tenant });
  const line = { voiceId: "other", text: "Held." };
  const { id, stage } = await caller.submit("speech", { ...line, webhookUrl: receiver.url });
  expect([stage, (await caller.post(`/v1/admin/jobs/${id}/approve`)).status]).toEqual(["awaiting_approval", 403]);
  await colleague.run("speech", { ...line, text: "Behind it in the queue." });
  expect(other.bills.map(({ text }) => text)).toEqual(["Behind it in the queue."]);

  const approve = (stage: string) => admin.post(`/v1/admin/jobs/${id}/approve`, { stage });
  await approve("awaiting_approval");
  await expect.poll(stageOf(caller, id)).toBe("awaiting_review");
  expect((await approve("awaiting_approval")).body.code).toBe("wrong_state");
  expect((await caller.post(`/v1/jobs/${id}/cancel`)).body.code).toBe("wrong_state");
  await expect.poll(() => receiver.requests.map(({ body }) => JSON.parse(body).type)).toEqual(["job.held", "job.held"]);
  const borrowed = await colleague.submit("speech", { ...line, basedOn: id });
  const seen = [
    borrowed,
    await caller.job(id),
    await caller.events(id),
    (await caller.get("/v1/jobs?status=Pending")).body,
    receiver.requests,
  ];
  seen.push((await caller.post("/v1/tools/get_task", { task_id: id })).body);
  expect([borrowed.stage, JSON.stringify(seen)]).toEqual(["awaiting_review", expect.not.stringContaining("/files/")]);

  const { jobs } = (await admin.get(`/v1/admin/jobs?stage=awaiting_review&tenant=${caller.tenant}`)).body;
  expect((await download(jobs[1].outputs[0].url)).length).toBe(jobs[1].outputs[0].bytes);
  await Promise.all([approve("awaiting_review"), admin.post(`/v1/admin/jobs/${borrowed.id}/reject`)]);
  expect(await caller.job(id)).toMatchObject({ status: "Succeeded", outputs: jobs[1].outputs });
  expect(await caller.job(borrowed.id)).toMatchObject({ status: "Failed", error: { code: "rejected" }, outputs: [] });
});

it("shows a key only what it may use, and takes a change at once", async () => {
  const caller = await service.caller({ kinds: ["speech"], voices: ["other"] });
  const request = { requestId: "r", voiceId: "studio", text: "Barred." };
  expect((await caller.get("/v1/models")).body).toMatchObject({ voices: [{ id: "other" }], imageModels: [] });
  expect((await caller.get("/v1/tools?format=anthropic")).body.tools.map(({ name }) => name)).toEqual([
    "synthesize_voice",
    "get_task",
    "recover_task",
    "retry_task",
    "list_media_models",
    "get_usage",
  ]);
  expect((await caller.post("/v1/jobs/speech", request)).body).toMatchObject({ code: "forbidden" });
  expect((await admin.request("PATCH", `/v1/admin/keys/${caller.keyId}`, { voices: ["othr"] })).body.code).toBe(
    "voice_not_found",
  );
  await admin.request("PATCH", `/v1/admin/keys/${caller.keyId}`, { voices: null });
  expect((await caller.post("/v1/jobs/speech", request)).body).toMatchObject({ dryRun: true });
});

it.for([
  ["kinds/speech", "dialogue", { script: "[A] Still running.", voiceMapping: { A: "studio" } }],
  ["providers/studio", "speech", { voiceId: "other", text: "Still running." }],
] as const)(
  "switching off %s leaves the rest running, and switching it on finishes its backlog",
  async ([name, kind, body]) => {
    const caller = await service.caller();
    const line = { voiceId: "studio", text: `Queued for ${name}` };
    const bills = () => studio.bills.filter(({ text }) => text === line.text).length;
    const release = studio.hold();
    const jobs = await times(4, () => caller.submit("speech", line));
    await expect.poll(bills).toBe(1);
    await admin.request("PUT", `/v1/admin/${name}`, { enabled: false });
    release();

    expect((await caller.post("/v1/jobs/speech", { ...line, requestId: "r" })).body).toMatchObject({
      status: 403,
      code: "disabled",
    });
    expect((await caller.run(kind, body)).status).toBe("Succeeded");
    await expect.poll(() => service.queues.backlog("tts-studio")).toBe(0);
    expect(bills()).toBe(1);
    const waiting = async () => (await admin.get(`/v1/admin/jobs?keyId=${caller.keyId}&status=Pending`)).body.jobs;
    await expect
      .poll(waiting)
      .toMatchObject(Array(3).fill({ warnings: [{ message: expect.stringContaining("switched off") }] }));
    await admin.request("PUT", `/v1/admin/${name}`, { enabled: true });
    for (const { id } of jobs) expect((await caller.settled(id)).status).toBe("Succeeded");
  },
);

it("quotes a bulk action before taking it", async () => {
  const caller = await service.caller();
  other.fail("gateway_timeout", { times: 3 });
  const jobs = await times(3, () => caller.run("speech", { voiceId: "other", text: "Doubtful." }));
  const { estimated } = jobs[0].cost;
  const listed = (
    await admin.get(`/v1/admin/jobs?errorCode=outcome_unknown&provider=other&since=${jobs[0].createdAt.slice(0, 10)}`)
  ).body.jobs;
  const request = { action: "resend", ids: listed.map(({ id }) => id) };
  expect((await admin.post("/v1/admin/jobs/bulk", request)).body.cost.estimated).toBeCloseTo(6 * estimated, 6);
  expect((await caller.job(jobs[0].id)).status).toBe("Uncertain");

  await admin.post("/v1/admin/jobs/bulk", { ...request, confirm: true, charged: false });
  for (const { id } of jobs)
    expect(await caller.settled(id)).toMatchObject({ status: "Succeeded", cost: { charged: estimated } });
});

it("gives a key that may not use the default image model one that it may", async () => {
  const caller = await service.caller({ imageModels: ["other"] });
  expect((await caller.get("/v1/models")).body.imageModels).toMatchObject([{ id: "other", default: true }]);
  expect(await caller.run("image", { prompt: "A cat" })).toMatchObject({ input: { model: "other" } });
});

it("holds a resend that takes a job's total above the key's threshold", async () => {
  const caller = await service.caller({ approveAbove: 0.0002 });
  other.fail("gateway_timeout");
  const { id, requestId, cost } = await caller.run("speech", { voiceId: "other", text: "Ten chars." });
  const { body } = await caller.post(`/v1/jobs/${id}/recover`, { action: "resend", confirmExecution: requestId });
  expect([cost.estimated, body.stage]).toEqual([0.00015, "awaiting_approval"]);
});
