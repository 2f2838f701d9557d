import { afterAll, it } from "vitest";
import { startSimulator } from "../simulator/index.ts";
import { catalogueOf } from "../support/catalogue.ts";
import { download, times } from "../support/http.ts";
import { startService } from "../support/service.ts";

const simulator = await startSimulator();
const [studio, tasks] = [simulator.account("elevenlabs"), simulator.account("replicate", { taskMs: 0 })];
const slow = simulator.account("elevenlabs");
const settings = { lateReplySeconds: 5, concurrency: 20 };
const { catalogue, variables } = catalogueOf({
  studio: [studio, settings],
  tasks: [tasks, settings],
  slow: [slow, { timeoutSeconds: 1 }],
});
// Each has a circuit of its own, so that the faults of one test cannot hold up another's calls.
for (const [id, options] of Object.entries({
  fast: { speed: 1.2 },
  seeded: { seed: 7 },
  traced: { seed: 7 },
  twin: {},
  echo: {},
}))
  catalogue.voices[id] = { ...catalogue.voices.studio, options };
const service = await startService({ catalogue, variables });
afterAll(() => service.stop().then(simulator.stop));
const { admin } = service;

const billsFor = (account, text) => account.bills.filter((bill) => bill.text === text).length;
const evidenceOf = async (id) => (await admin.get(`/v1/admin/jobs/${id}/evidence`)).body.calls[0];
const lastCheck = async (caller, id) => (await caller.events(id, "checked")).at(-1).message;

/** A job whose one call meets `fault`. */
async function lose(fault, voiceId, text) {
  const caller = await service.caller();
  studio.fail(fault, { match: text });
  return { caller, ...(await caller.run("speech", { voiceId, text })) };
}

it.concurrent("finds a lost reply by itself, at the same speed", async ({ expect }) => {
  const { caller, id, cost, settlesBy } = await lose("reset_after", "fast", "Found.");
  expect(settlesBy).not.toBeNull();
  expect(await caller.final(id)).toMatchObject({ status: "Succeeded", cost: { charged: cost.estimated } });
  expect(billsFor(studio, "Found.")).toBe(1);
});

it.concurrent.for(["fast", "studio"])(
  "never gives one tenant the result that another got in the voice %s",
  async (voiceId, { expect }) => {
    const text = `Private to ${voiceId}.`;
    const owner = await service.caller({ review: true });
    const made = await owner.submit("speech", { voiceId, text });
    await expect.poll(() => owner.events(made.id, "held")).toHaveLength(1);

    const { caller, id } = await lose("reset_before", "studio", text);
    expect(await caller.final(id)).toMatchObject({ status: "Uncertain", outputs: [], cost: { charged: 0 } });
    expect((await evidenceOf(id)).candidates).toEqual([]);
    expect(await lastCheck(caller, id)).toContain("other calls own");
  },
);

it.concurrent("leaves out a result that either of two lost calls may own", async ({ expect }) => {
  const callers = await times(2, () => service.caller());
  for (const fault of ["reset_before", "reset_after"]) studio.fail(fault, { match: "Twins." });
  const jobs = [];
  for (const caller of callers) jobs.push(await caller.run("speech", { voiceId: "twin", text: "Twins." }));
  for (const { id } of jobs) expect(await admin.final(id)).toMatchObject({ status: "Uncertain" });
});

it.concurrent("finds the results of lost calls that differ only in their seeds, or are twins", async ({ expect }) => {
  const callers = await times(2, () => service.caller());
  tasks.fail("reset_after", { match: "Seeded", times: 2 });
  studio.fail("reset_after", { match: "Yes.", times: 2 });
  const jobs = await Promise.all([
    ...callers.map((caller, seed) => caller.submit("image", { model: "tasks", prompt: "Seeded", seed })),
    callers[0].submit("dialogue", { script: "[A] Yes.\n[A] Yes.", voiceMapping: { A: "echo" } }),
  ]);
  for (const { id } of jobs) expect(await admin.final(id)).toMatchObject({ status: "Succeeded" });
  expect([billsFor(tasks, "Seeded"), billsFor(studio, "Yes.")]).toEqual([2, 2]);
  expect(new Set((await admin.events(jobs[2].id, "accepted")).map(({ traceId }) => traceId)).size).toBe(2);
});

it.concurrent("leaves another call's running task alone", async ({ expect }) => {
  const caller = await service.caller();
  tasks.fail("reset_before", { match: "Twin" });
  const { id } = await caller.run("image", { model: "tasks", prompt: "Twin" });
  expect((await caller.run("image", { model: "tasks", prompt: "Twin" })).status).toBe("Succeeded");
  expect(await caller.final(id)).toMatchObject({ status: "Uncertain" });
  expect([billsFor(tasks, "Twin"), (await caller.events(id, "sent")).length]).toEqual([1, 1]);
});

it.concurrent("offers the admin a result whose settings it cannot see", async ({ expect }) => {
  const { caller, id } = await lose("reset_after", "seeded", "Offered.");
  expect(await caller.final(id)).toMatchObject({ status: "Uncertain" });
  const { candidates, clientRequestId, cause } = await evidenceOf(id);
  expect(candidates).toMatchObject([{ reason: expect.stringContaining("seed") }]);
  expect([cause, clientRequestId]).toEqual(["connection_lost", (await caller.events(id, "sent"))[0].clientRequestId]);

  const adopt = (who, candidate) => who.post(`/v1/admin/jobs/${id}/adopt`, { candidate });
  expect([(await adopt(caller, candidates[0].id)).status, (await adopt(admin, "other")).status]).toEqual([403, 400]);
  await adopt(admin, candidates[0].id);
  expect([(await caller.final(id)).status, billsFor(studio, "Offered.")]).toEqual(["Succeeded", 1]);
});

it.concurrent("adopts such a result by the trace ID of a reply that was cut", async ({ expect }) => {
  const { caller, id } = await lose("cut_off", "traced", "Traced.");
  expect(await caller.final(id)).toMatchObject({ status: "Succeeded" });
  const [[cut], [adopted]] = [await caller.events(id, "attempt_failed"), await caller.events(id, "accepted")];
  expect(adopted.traceId).toBe(cut.traceId);
});

it.concurrent("looks while it listens, and keeps its file whole when the reply comes after all", async ({ expect }) => {
  const caller = await service.caller();
  const release = slow.hold();
  const { id } = await caller.run("speech", { voiceId: "slow", text: "Both." });
  const { status, outputs, cost } = await caller.final(id);
  expect(status).toBe("Succeeded");
  release();
  await expect.poll(() => service.redis.zcard("onetake:late:tts:slow")).toBe(0);
  expect(await download(outputs[0].url)).toHaveLength(outputs[0].bytes);
  expect((await caller.job(id)).cost.charged).toBe(cost.estimated);
});
