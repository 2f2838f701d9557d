import { randomUUID } from "node:crypto";
import { afterAll, expect, it } from "vitest";
import { startSimulator } from "../simulator/index.ts";
import { catalogueOf } from "../support/catalogue.ts";
import { times } from "../support/http.ts";
import { startService } from "../support/service.ts";

const simulator = await startSimulator();
const studio = simulator.account("openai");
const service = await startService({
  ...catalogueOf({ studio: [studio, { concurrency: 1, lateReplySeconds: 0 }] }),
  skipBackoffs: true,
});
afterAll(() => service.stop().then(simulator.stop));
const { admin } = service;

const newLine = () => ({ voiceId: "studio", text: randomUUID() });
const billsOf = ({ text }) => studio.bills.filter((bill) => bill.text === text).length;

async function uncertainJob(caller, line = newLine()) {
  studio.fail("reset_after", { match: line.text });
  return caller.final((await caller.submit("speech", line)).id);
}

it("confirms by a quote's ID only what was quoted", async () => {
  const caller = await service.caller();
  const speak = async (given) =>
    (await caller.post("/v1/tools/synthesize_voice", { voice_id: "studio", ...given })).body;
  const [quoted, other] = [newLine(), newLine()];
  const { request_id } = await speak({ text: quoted.text });
  await speak({ text: other.text, request_id, confirm_execution: request_id });
  expect(await speak({ text: quoted.text, request_id, confirm_execution: request_id })).toMatchObject({
    status: "success",
  });
  expect([billsOf(quoted), billsOf(other)]).toEqual([1, 0]);
});

it("passes no review by a second press of approve", async () => {
  const caller = await service.caller({ approveAbove: 0, review: true });
  const { id } = await caller.submit("speech", newLine());
  const approve = async (body) => (await admin.post(`/v1/admin/jobs/${id}/approve`, body)).status;
  await approve({});
  await expect.poll(async () => (await caller.job(id)).stage).toBe("awaiting_review");
  expect([await approve({}), await approve({ stage: "awaiting_review" })]).toEqual([409, 200]);
});

it.for([
  ["", { stage: "awaiting_approval" }, 0],
  ["?keepJobs=true", { status: "Succeeded" }, 3],
])("revokes a key%s while its jobs are queued", async ([query, expected, bought]) => {
  const caller = await service.caller();
  const colleague = await service.caller({ tenant: caller.tenant });
  const [first, line] = [newLine(), newLine()];
  const release = studio.hold();
  await caller.submit("speech", first);
  await expect.poll(() => billsOf(first)).toBe(1);
  const jobs = await times(3, () => caller.submit("speech", line));
  await admin.request("DELETE", `/v1/admin/keys/${caller.keyId}${query}`);
  release();
  for (const { id } of jobs) await expect.poll(() => colleague.job(id)).toMatchObject(expected);
  await colleague.run("speech", newLine());
  expect(billsOf(line)).toBe(bought);
});

it("buys once when a confirmed resend is repeated", async () => {
  const [caller, line] = [await service.caller(), newLine()];
  const { id, revision } = await uncertainJob(caller, line);
  const resend = { action: "resend", ids: [id], revisions: { [id]: revision }, confirm: true };
  studio.fail("reset_after", { match: line.text });
  await admin.post("/v1/admin/jobs/bulk", resend);
  expect((await caller.final(id)).status).toBe("Uncertain");
  await admin.post("/v1/admin/jobs/bulk", resend);
  expect([(await caller.final(id)).status, billsOf(line)]).toEqual(["Uncertain", 2]);
});

it("says in a bulk quote which jobs the budget will not cover", async () => {
  const caller = await service.caller();
  const jobs = [await uncertainJob(caller), await uncertainJob(caller)];
  const price = jobs[0].cost.estimated;
  await admin.request("PATCH", `/v1/admin/keys/${caller.keyId}`, {
    budget: { period: "month", maxCost: Number((3.5 * price).toFixed(6)) },
  });
  const { body } = await admin.post("/v1/admin/jobs/bulk", { action: "resend", ids: jobs.map(({ id }) => id) });
  expect(body.results.map((result) => JSON.stringify(result).includes("budget_exceeded"))).toEqual([false, true]);
  expect(body.cost).toMatchObject({ newSpending: price, lostAttempts: price });
});

it("makes a tenant that looks like another only when asked to", async () => {
  const create = async (body) => (await admin.post("/v1/admin/keys", { name: "Shop", ...body })).status < 300;
  expect([
    await create({ tenant: "acme" }),
    await create({ tenant: "Acme" }),
    await create({ tenant: "Acme", newTenant: true }),
  ]).toEqual([true, false, true]);
});

it("refuses a body that retry would ignore, and advises no retry once it is used", async () => {
  const [caller, line] = [await service.caller(), newLine()];
  studio.fail("no_credit", { match: line.text, times: 2 });
  const { id, nextAction } = await caller.run("speech", line);
  expect([nextAction, (await caller.post(`/v1/jobs/${id}/retry`, { text: "Mended." })).status]).toEqual(["retry", 400]);
  await caller.post(`/v1/jobs/${id}/retry`);
  const advisesRetry = (await caller.settled(id)).nextAction === "retry";
  expect((await caller.post(`/v1/jobs/${id}/retry`)).status !== 409).toBe(advisesRetry);
});

it("shows in a quote every word of a script that will not be spoken", async () => {
  const caller = await service.caller();
  const request = { requestId: "r", script: "## Part two\n**Ana** (sad): Morning.", voiceMapping: { Ana: "studio" } };
  const { unspoken } = (await caller.post("/v1/jobs/dialogue", request)).body;
  expect(unspoken.map(({ text }) => text)).toEqual(["Part two", "sad"]);
});

it("keeps the history short of a call that is put off again and again", async () => {
  const [caller, line] = [await service.caller(), newLine()];
  studio.fail("rate_limit", { match: line.text, times: 6 });
  const { id, status } = await caller.run("speech", line);
  expect([status, (await caller.events(id, "sent")).length]).toEqual(["Succeeded", 4]);
});
