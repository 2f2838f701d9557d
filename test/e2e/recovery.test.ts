import { basename, extname } from "node:path";
import { StorageError } from "@onetake/storage";
import { afterAll, afterEach, expect, it, vi } from "vitest";
import { startSimulator } from "../simulator/index.ts";
import { catalogueOf } from "../support/catalogue.ts";
import { startService } from "../support/service.ts";

const simulator = await startSimulator();
const accounts = {
  openai: simulator.account("openai"),
  minimax: simulator.account("minimax"),
  vbox: simulator.account("vbox"),
  replicate: simulator.account("replicate", { taskMs: 0 }),
};
const service = await startService(
  catalogueOf({
    ...accounts,
    openai: [accounts.openai, { timeoutSeconds: 2 }],
  }),
);
afterAll(() => service.stop().then(simulator.stop));
afterEach(() => {
  vi.restoreAllMocks();
  service.clock.aheadMs = 0;
});
const caller = await service.caller();

const line = (voiceId: string) => ({ voiceId, text: `Line ${crypto.randomUUID()}` });
const billsFor = (name: string, text: string) => accounts[name].bills.filter((bill) => bill.text === text).length;
const recover = async (id: string, body?: object) =>
  (await caller.post(`/v1/jobs/${id}/recover`, body, { prefer: "wait=30" })).body;
const diskFull = () => Promise.reject(new StorageError("write", "ENOSPC"));

async function uncertainJob(voiceId: string) {
  accounts[voiceId].fail("reset_after");
  const job = await caller.run("speech", line(voiceId));
  expect(job).toMatchObject({
    status: "Uncertain",
    nextAction: "recover",
    error: { code: "outcome_unknown" },
    cost: { charged: 0 },
  });
  return job;
}

it.for(["bare_500", "cut_off", "html"])("downloads again after %s, and pays once", async (fault) => {
  accounts.vbox.fail(fault, { step: "download", times: 2 });
  const { status, input } = await caller.run("speech", line("vbox"));
  expect([status, billsFor("vbox", input.text)]).toEqual(["Succeeded", 1]);
});

it.for(["openai", "vbox"])("outwaits a failing file write after a call to %s, and pays once", async (name) => {
  const put = vi.spyOn(service.storage, "put").mockImplementationOnce(diskFull).mockImplementationOnce(diskFull);
  const { status, input } = await caller.run("speech", line(name));
  expect([status, billsFor(name, input.text), put.mock.calls.length]).toEqual(["Succeeded", 1, 3]);
});

it.for(["READONLY You can't write against a read only replica.", "a fault that ends the attempt"])(
  "finds its file again when the last Redis write fails with %s, and pays once",
  async (message) => {
    const put = service.storage.put.bind(service.storage);
    const failing = vi.fn(() => Promise.reject(new Error(message)));
    vi.spyOn(service.storage, "put").mockImplementationOnce(async (name, bytes) => {
      await put(name, bytes);
      vi.spyOn(service.ledger.jobs, "change").mockImplementationOnce(failing);
    });
    const { status, input, cost } = await caller.run("speech", line("openai"));
    expect([status, billsFor("openai", input.text), cost.charged]).toEqual(["Succeeded", 1, cost.estimated]);
    expect(failing).toHaveBeenCalledOnce();
  },
);

it("fails, charged, after an hour of failed downloads; a retry fetches and does not generate", async () => {
  accounts.vbox.fail("bare_500", { step: "download", times: Infinity });
  const { id, input, cost } = await caller.submit("speech", line("vbox"));
  await expect.poll(() => caller.events(id, "attempt_failed")).toHaveLength(1);
  service.clock.aheadMs = 3_700_000;
  expect(await caller.settled(id)).toMatchObject({
    status: "Failed",
    error: { code: "result_unavailable" },
    cost: { charged: cost.estimated },
  });

  service.clock.aheadMs = 0;
  accounts.vbox.heal();
  await caller.post(`/v1/jobs/${id}/retry`);
  expect(await caller.settled(id)).toMatchObject({ status: "Succeeded", cost: { charged: cost.estimated } });
  expect(billsFor("vbox", input.text)).toBe(1);
});

it("resends only when confirmed, once per caller, and charges the doubtful attempt", async () => {
  const { id, requestId, input, cost } = await uncertainJob("minimax");
  expect(await recover(id)).toMatchObject({ status: "Uncertain" });
  expect(await caller.events(id, "checked")).toMatchObject([
    { message: expect.stringContaining("cannot be searched") },
  ]);
  expect(await recover(id, { action: "resend" })).toMatchObject({ code: "invalid_request" });
  expect((await caller.post(`/v1/jobs/${id}/retry`)).body).toMatchObject({ code: "wrong_state" });
  expect(billsFor("minimax", input.text)).toBe(1);

  const resend = { action: "resend", confirmExecution: requestId };
  accounts.minimax.fail("gateway_timeout");
  expect(await recover(id, resend)).toMatchObject({ status: "Uncertain", cost: { charged: cost.estimated } });
  expect(await recover(id, resend)).toMatchObject({ code: "retry_used" });
  await service.admin.post(`/v1/jobs/${id}/recover`, resend);
  const done = await caller.settled(id);
  expect([done.status, billsFor("minimax", input.text)]).toEqual(["Succeeded", 3]);
  expect(done.cost.charged).toBeCloseTo(3 * cost.estimated, 6);
});

it("charges an abandoned job, for good", async () => {
  const { id, cost } = await uncertainJob("minimax");
  expect(await recover(id, { action: "abandon" })).toMatchObject({
    status: "Failed",
    error: { code: "abandoned" },
    cost: { charged: cost.estimated },
  });
  expect((await service.admin.post(`/v1/jobs/${id}/retry`)).body).toMatchObject({ code: "wrong_state" });
});

it("sees a call that was already sent to its end when the job is canceled", async () => {
  const release = accounts.minimax.hold();
  const { id, input } = await caller.submit("speech", line("minimax"));
  await expect.poll(() => billsFor("minimax", input.text)).toBe(1);
  expect((await caller.post(`/v1/jobs/${id}/cancel`)).body.status).toBe("Pending");
  release();
  expect(await caller.settled(id)).toMatchObject({ status: "Succeeded", error: null });
});

it("stores a picture's reply before it decodes it, and removes the reply afterwards", async () => {
  const put = vi.spyOn(service.storage, "put");
  const { status, outputs } = await caller.run("image", { model: "minimax", prompt: "A stored kettle" });
  const names = put.mock.calls.map(([name]) => name);
  expect([status, names.map((name) => extname(name))]).toEqual(["Succeeded", [".reply", ".jpg"]]);
  await expect.poll(() => service.storage.list(names[0].slice(0, 16))).toEqual([basename(outputs[0].url)]);
});

it("keeps a reply that it cannot read, for the admin alone, and reads it again in a check", async () => {
  const adapter = service.catalogue.providers.get("minimax").adapter;
  const unreadable = { kind: "unknown", cause: "unreadable_reply", message: "A new shape." };
  const read = vi.spyOn(adapter.tts, "read").mockReturnValue(unreadable);
  const { id, input, error } = await caller.run("speech", line("minimax"));
  expect(error.cause).toBe("unreadable_reply");
  expect(await recover(id)).toMatchObject({ status: "Uncertain" });

  const [{ replyUrl }] = (await service.admin.get(`/v1/admin/jobs/${id}/evidence`)).body.calls;
  const path = new URL(replyUrl).pathname;
  const kept = await service.admin.get(path);
  expect(kept.headers.get("content-disposition")).toMatch(/^attachment/);
  expect(kept.body).toMatch(/^data: .*"status_code":0/);
  expect((await caller.get(path)).status).toBe(403);

  read.mockRestore();
  expect(await recover(id)).toMatchObject({ status: "Succeeded" });
  expect([billsFor("minimax", input.text), (await service.admin.get(path)).status]).toEqual([1, 404]);
});

it("refuses to buy again what the job that it is based on may yet pay for", async () => {
  const script = "[A] Kept line.\n[A] Open line.";
  const release = accounts.minimax.hold();
  accounts.minimax.fail("reset_after", { match: "Open line." });
  const base = await caller.submit("dialogue", { script, voiceMapping: { A: "minimax" } });
  const edit = (more) =>
    caller.post("/v1/jobs/dialogue", {
      requestId: "edit",
      script,
      voiceMapping: { A: "minimax" },
      basedOn: base.id,
      ...more,
    });
  expect((await edit()).body).toMatchObject({ code: "wrong_state", detail: expect.stringContaining("Pending") });

  release();
  await caller.settled(base.id);
  const refusal = { code: "wrong_state", detail: expect.stringMatching(/Uncertain.*turn 2/) };
  expect((await edit({ confirmExecution: "edit" })).body).toMatchObject(refusal);
  expect((await edit({ retake: [2] })).body).toMatchObject({ calls: 1, reusedCalls: 1 });
  expect((await edit({ script: "[A] Kept line.\n[A] Other line." })).body).toMatchObject({ calls: 1, reusedCalls: 1 });
});

it("leaves a task alone while its catalogue lacks the provider", async () => {
  const release = accounts.replicate.hold();
  const { id } = await caller.submit("image", { model: "replicate", prompt: "A healthy task" });
  await expect.poll(() => caller.events(id, "accepted")).toHaveLength(1);
  const warn = vi.spyOn(service.log, "warn");
  const lookUp = vi.spyOn(service.catalogue.providers, "get").mockReturnValue(undefined);
  await expect.poll(() => warn.mock.calls.length).toBeGreaterThan(0);
  expect(await caller.job(id)).toMatchObject({ status: "Pending", cost: { charged: 0 } });

  lookUp.mockRestore();
  release();
  expect(await caller.settled(id)).toMatchObject({ status: "Succeeded" });
});
