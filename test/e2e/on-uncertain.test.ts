import { afterAll, it } from "vitest";
import { startSimulator } from "../simulator/index.ts";
import { catalogueOf } from "../support/catalogue.ts";
import { startService } from "../support/service.ts";

const simulator = await startSimulator();
const SMALL_CHANGE = { onUncertain: { resendUpTo: 0.01, perDay: 1 } };
const LISTENING = { ...SMALL_CHANGE, timeoutSeconds: 1, lateReplySeconds: 3 };
const settings = {
  always: { onUncertain: "resend", maxRetries: 1 },
  cheap: SMALL_CHANGE,
  capped: { onUncertain: { resendUpTo: 0.01, perDay: 0.025 } },
  budgeted: SMALL_CHANGE,
  listening: LISTENING,
  canceled: LISTENING,
  revoked: LISTENING,
  held: {},
};
const accounts = Object.fromEntries(Object.keys(settings).map((name) => [name, simulator.account("openai")]));
const { catalogue, variables } = catalogueOf(
  Object.fromEntries(Object.entries(settings).map(([name, each]) => [name, [accounts[name], each]])),
);
// A thousandth for each character.
for (const voice of Object.values(catalogue.voices)) voice.pricePerMillionChars = 1_000;
const service = await startService({ catalogue, variables });
afterAll(() => service.stop().then(simulator.stop));
const { admin } = service;

const TEN = "0123456789";
const bought = (name) => accounts[name].bills.map(({ text }) => text);

function lose(caller, voiceId, { text = TEN, fault = "reset_after", times = 1 } = {}) {
  accounts[voiceId].fail(fault, { times });
  return caller.run("speech", { voiceId, text });
}

it.concurrent("resends where told to, owns up to both charges, and stops at maxRetries", async ({ expect }) => {
  const caller = await service.caller();
  expect(await lose(caller, "always")).toMatchObject({ status: "Succeeded", cost: { charged: 0.02 } });
  expect(await lose(caller, "always", { times: 2 })).toMatchObject({ status: "Uncertain", settlesBy: null });
  expect(bought("always")).toHaveLength(4);
});

it.concurrent("buys a cheap call again, alone, and leaves a dear one to a person", async ({ expect }) => {
  const caller = await service.caller();
  accounts.cheap.fail("reset_after", { match: "Two." });
  const script = "[A] One.\n[A] Two.\n[A] A longer third.";
  const { id, status } = await caller.run("dialogue", { script, voiceMapping: { A: "cheap" } });
  expect([status, bought("cheap").sort()]).toEqual(["Succeeded", ["A longer third.", "One.", "Two.", "Two."]]);
  expect(await caller.events(id, "resent")).toMatchObject([{ call: 2, by: "onUncertain" }]);
  expect(await lose(caller, "cheap", { text: `${TEN}!` })).toMatchObject({ status: "Uncertain" });
});

it.concurrent("stays within the daily sum, over all tenants", async ({ expect }) => {
  const jobs = [];
  for (let at = 0; at < 3; at++) jobs.push(await lose(await service.caller(), "capped"));
  expect(jobs.map(({ status }) => status)).toEqual(["Succeeded", "Succeeded", "Uncertain"]);
  expect(await admin.events(jobs[2].id, "checked")).toMatchObject([{ message: expect.stringContaining("perDay") }]);
});

it.concurrent("stays within the key's budget", async ({ expect }) => {
  const caller = await service.caller({ budget: { period: "day", maxCost: 0.015 } });
  expect(await lose(caller, "budgeted")).toMatchObject({ status: "Uncertain", cost: { charged: 0 } });
  expect(bought("budgeted")).toHaveLength(1);
});

it.concurrent("resends only once it has stopped listening", async ({ expect }) => {
  const caller = await service.caller();
  const { id, settlesBy } = await lose(caller, "listening", { fault: "timeout" });
  expect(await caller.final(id)).toMatchObject({ status: "Succeeded", cost: { charged: 0.02 } });
  const [{ at }] = await caller.events(id, "resent");
  expect(Date.parse(at)).toBeGreaterThan(Date.parse(settlesBy) - 50);
});

it.concurrent.for([
  ["canceled", (caller, id) => caller.post(`/v1/jobs/${id}/cancel`)],
  ["revoked", (caller) => admin.request("DELETE", `/v1/admin/keys/${caller.keyId}`)],
])("never resends once it is %s", async ([name, act], { expect }) => {
  const caller = await service.caller();
  const { id } = await lose(caller, name, { fault: "timeout" });
  expect((await act(caller, id)).status).toBe(200);
  expect(await admin.final(id)).toMatchObject({ status: "Uncertain", settlesBy: null });
  expect(bought(name)).toHaveLength(1);
  if (name !== "canceled") return;
  const ids = [id, "job_01KDR0000000000000000000AA"];
  const { results } = (await admin.post("/v1/admin/jobs/bulk", { action: "resend", ids, confirm: true })).body;
  expect([results[0].problem.code, (await caller.job(id)).error.message]).toEqual([
    "wrong_state",
    expect.stringContaining("canceled"),
  ]);
});

it.concurrent("lets the admin, and nobody else, write a doubtful attempt off", async ({ expect }) => {
  const caller = await service.caller();
  const recover = (who, { id, requestId }, body) =>
    who.post(`/v1/jobs/${id}/recover`, { confirmExecution: requestId, ...body });
  const total = async () => (await caller.get("/v1/usage")).body.total;

  const resent = await lose(caller, "held");
  expect((await recover(caller, resent, { action: "resend", writeOff: true })).status).toBe(403);
  await recover(admin, resent, { action: "resend", writeOff: true });
  expect(await caller.settled(resent.id)).toMatchObject({ status: "Succeeded", cost: { charged: 0.01 } });
  expect(await total()).toMatchObject({ jobs: 1, charged: 0.01, reserved: 0, saved: 0, writtenOff: 0.01 });

  const abandoned = await lose(caller, "held");
  await recover(caller, abandoned, { action: "abandon" });
  const writeOff = async (id) => (await admin.post(`/v1/admin/jobs/${id}/write-off`)).body;
  expect(await writeOff(abandoned.id)).toMatchObject({ cost: { charged: 0 }, writtenOff: 0.01 });
  expect(await writeOff(resent.id)).toMatchObject({ code: "wrong_state" });
  expect(await total()).toMatchObject({ jobs: 2, charged: 0.01, reserved: 0, saved: 0, writtenOff: 0.02 });
});
