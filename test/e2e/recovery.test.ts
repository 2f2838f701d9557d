import { StorageError } from "@onetake/storage";
import { afterAll, afterEach, expect, it, vi } from "vitest";
import { startSimulator } from "../simulator/index.ts";
import { catalogueOf } from "../support/catalogue.ts";
import { startService } from "../support/service.ts";

const simulator = await startSimulator();
const accounts = {
  openai: simulator.account("openai"),
  eager: simulator.account("openai"),
  minimax: simulator.account("minimax"),
  vbox: simulator.account("vbox"),
  elevenlabs: simulator.account("elevenlabs"),
  replicate: simulator.account("replicate", { taskMs: 0 }),
};
const service = await startService(
  catalogueOf({
    ...accounts,
    openai: [accounts.openai, { timeoutSeconds: 2 }],
    eager: [accounts.eager, { onUncertain: "resend" }],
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
  expect(await caller.events(id, "checked")).toHaveLength(1);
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

it("finds a lost reply in the history of ElevenLabs and of Replicate, without generating", async () => {
  const speech = await uncertainJob("elevenlabs");
  accounts.replicate.fail("reset_after");
  const image = await caller.run("image", { model: "replicate", prompt: "A lost harbour" });
  expect(image.status).toBe("Uncertain");
  for (const { id, cost } of [speech, image]) {
    expect(await recover(id, { action: "check" })).toMatchObject({
      status: "Succeeded",
      cost: { charged: cost.estimated },
    });
  }
  expect([billsFor("elevenlabs", speech.input.text), billsFor("replicate", "A lost harbour")]).toEqual([1, 1]);
});

it("never generates because of a check, even one that finds another request's failing task", async () => {
  accounts.replicate.fail("reset_before");
  const { id } = await caller.run("image", { model: "replicate", prompt: "Twin" });
  accounts.replicate.fail("task_failed");
  const release = accounts.replicate.hold();
  const twin = await caller.submit("image", { model: "replicate", prompt: "Twin" });
  await expect.poll(() => caller.events(twin.id, "accepted")).toHaveLength(1);
  expect((await caller.post(`/v1/jobs/${id}/recover`)).body.status).toBe("Pending");
  release();
  expect(await caller.settled(id)).toMatchObject({ status: "Uncertain" });
  expect(await caller.events(id, "sent")).toHaveLength(1);
});

it("resends by itself where told to, and owns up to both charges", async () => {
  accounts.eager.fail("reset_after");
  const { status, cost, input } = await caller.run("speech", line("eager"));
  expect([status, billsFor("eager", input.text), cost.charged]).toEqual(["Succeeded", 2, 2 * cost.estimated]);
});

it("sees a call that was already sent to its end when the job is canceled", async () => {
  const release = accounts.minimax.hold();
  const { id, input } = await caller.submit("speech", line("minimax"));
  await expect.poll(() => billsFor("minimax", input.text)).toBe(1);
  expect((await caller.post(`/v1/jobs/${id}/cancel`)).body.status).toBe("Pending");
  release();
  expect(await caller.settled(id)).toMatchObject({ status: "Succeeded", error: null });
});
