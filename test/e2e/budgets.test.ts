import fc from "fast-check";
import { afterAll, afterEach, expect, it } from "vitest";
import { startSimulator } from "../simulator/index.ts";
import { catalogueOf } from "../support/catalogue.ts";
import { startCluster } from "../support/cluster.ts";
import { ADMIN_KEY, Http, newCaller, times } from "../support/http.ts";
import { startService } from "../support/service.ts";

const simulator = await startSimulator();
const studio = simulator.account("openai");
// A cent a character.
const priced = (account) => Object.assign(account, { voice: { ...account.voice, pricePerMillionChars: 10_000 } });
const service = await startService(
  catalogueOf({ studio: [priced(studio), { maxRetries: 0, concurrency: 8 }] }, { timeZone: "Asia/Shanghai" }),
);
afterAll(() => service.stop().then(simulator.stop));
afterEach(() => void (service.clock.aheadMs = 0));
const { admin } = service;

const line = (text = "0123456789", requestId: string = crypto.randomUUID()) => ({
  requestId,
  confirmExecution: requestId,
  voiceId: "studio",
  text,
});
const post = async (who: Http, body: object) => (await who.post("/v1/jobs/speech", body)).body;
const usage = async (who: Http, query = "") => (await who.get(`/v1/usage${query}`)).body;
const OVER = { status: 402, code: "budget_exceeded" };

it("admits exactly 10 of 100 submissions over two API processes, and stops a revoked key on both", async ({
  onTestFinished,
}) => {
  const { deployment, api } = await startCluster(onTestFinished, (simulator) => ({
    studio: priced(simulator.account("openai")),
  }));
  const { url } = await deployment.api();
  const first = await newCaller(api.url, { budget: { period: "day", maxCost: 1 } });
  const callers = [first, new Http(url, first.key)];
  const replies = await times(100, (at) => post(callers[at % 2], line(undefined, `r${at}`)));
  const admitted = replies.filter(({ id }) => id);
  expect([admitted.length, replies.filter(({ status }) => status === 402).length]).toEqual([10, 90]);

  expect((await post(first, line(undefined, admitted[0].requestId))).id).toBe(admitted[0].id);
  expect(await post(first, { ...line(), confirmExecution: undefined })).toMatchObject(OVER);
  expect((await usage(first)).budgets).toMatchObject([{ used: { cost: 1, jobs: 10 } }]);
  await new Http(api.url, ADMIN_KEY).request("DELETE", `/v1/admin/keys/${first.keyId}`);
  for (const caller of callers) expect((await caller.get("/v1/models")).status).toBe(401);
});

it("reserves nothing for a dry run, releases on cancel, holds while uncertain, and lets no retry round a cap", async () => {
  const caller = await service.caller({
    budget: { period: "month", maxJobs: 1 },
    approveAbove: 0.1,
    maxCostPerJob: 0.3,
  });
  expect(await post(caller, { ...line("x".repeat(20)), confirmExecution: undefined })).toMatchObject({
    needsApproval: true,
  });
  expect(await post(caller, line("x".repeat(31)))).toMatchObject(OVER);
  const held = await post(caller, line("x".repeat(20)));
  expect((await usage(caller)).total).toMatchObject({ jobs: 1, charged: 0, reserved: 0.2, saved: 0, writtenOff: 0 });
  await caller.post(`/v1/jobs/${held.id}/cancel`);

  studio.fail("reset_after");
  const doubtful = await caller.run("speech", line());
  expect((await usage(caller)).total).toMatchObject({ jobs: 2, charged: 0, reserved: 0.1, saved: 0, writtenOff: 0 });
  expect((await caller.post(`/v1/jobs/${held.id}/retry`)).body).toMatchObject(OVER);

  const abandon = { action: "abandon", charged: false };
  expect((await caller.post(`/v1/jobs/${doubtful.id}/recover`, abandon)).status).toBe(403);
  await admin.post(`/v1/jobs/${doubtful.id}/recover`, abandon);
  expect((await caller.post(`/v1/jobs/${held.id}/retry`)).body).toMatchObject({ stage: "awaiting_approval" });
  await admin.post(`/v1/admin/jobs/${held.id}/reject`);
  expect((await admin.post(`/v1/jobs/${held.id}/retry`)).body).toMatchObject({ code: "wrong_state" });
  expect((await usage(caller)).total).toMatchObject({ jobs: 2, charged: 0, reserved: 0, saved: 0, writtenOff: 0 });
});

it("holds a tenant's keys to one budget, and a key to its own when it retries another's job", async () => {
  const rich = await service.caller();
  const poor = await service.caller({ tenant: rich.tenant, budget: { period: "week", maxCost: 0.05 } });
  await admin.request("PUT", `/v1/admin/tenants/${rich.tenant}`, { budget: { period: "day", maxCost: 0.12 } });
  studio.fail("bad_request");
  const { id } = await rich.run("speech", line());
  expect((await poor.post(`/v1/jobs/${id}/retry`)).body).toMatchObject({
    ...OVER,
    detail: expect.stringContaining("the key"),
  });
  await rich.run("speech", line());
  expect(await post(poor, line("abc"))).toMatchObject({ ...OVER, detail: expect.stringContaining("the tenant") });
});

it("settles a job that crosses midnight in the day where it reserved", async () => {
  const caller = await service.caller({ budget: { period: "day", maxCost: 0.1 } });
  const release = studio.hold();
  const { id } = await post(caller, line("At midnigh"));
  await expect.poll(() => caller.events(id, "sent")).toHaveLength(1);
  const { to: reservedOn } = await usage(caller);
  // The call's own deadline must not pass with the day.
  await service.ledger.jobs.change(id, 0, (edit) => edit.update(0, { notBefore: Date.now() + 2 * 86_400_000 }));
  service.clock.aheadMs = 86_400_000;
  release();
  await caller.settled(id);

  const { rows, budgets } = await usage(caller, `?from=${reservedOn}`);
  expect(rows).toMatchObject([{ day: reservedOn, jobs: 1, charged: 0.1, reserved: 0 }]);
  expect(budgets[0].used).toEqual({ cost: 0, jobs: 0 });
});

it("keeps usage equal to the receipts, whatever is done to jobs and however often", async () => {
  const ACTIONS = ["cancel", "retry", "resend", "abandon", "approve", "reject", "delete", "write_off"];
  const step = fc.record({
    action: fc.constantFrom(
      "succeed",
      "succeed",
      "bad_request",
      "reset_after",
      "reset_after",
      ...ACTIONS,
      "retry",
      "resend",
      "approve",
      "approve",
    ),
    job: fc.nat(),
    length: fc.integer({ min: 1, max: 12 }),
    twice: fc.boolean(),
    settle: fc.boolean(),
  });
  const bulk = (action: string, ids: string[]) => admin.post("/v1/admin/jobs/bulk", { action, ids, confirm: true });
  const property = fc.asyncProperty(
    fc.array(step, { minLength: 25, maxLength: 25 }),
    fc.boolean(),
    async (steps, review) => {
      const caller = await service.caller({ approveAbove: 0.08, review, budget: { period: "month", maxCost: 0.9 } });
      const ids: string[] = [];
      const list = async () => (await caller.get("/v1/jobs")).body.jobs;
      const isAtRest = async () => (await list()).every(({ stage }) => !stage || stage.startsWith("awaiting"));
      const rest = () =>
        expect.poll(() => admin.post("/v1/admin/providers/studio/resume").then(isAtRest), { interval: 10 }).toBe(true);

      for (const { action, job, length, twice, settle } of steps) {
        const request = line("x".repeat(length));
        if (!ACTIONS.includes(action) && action !== "succeed") studio.fail(action);
        const act = () =>
          ACTIONS.includes(action) ? ids.length > 0 && bulk(action, [ids[job % ids.length]]) : post(caller, request);
        const [reply] = await times(twice ? 2 : 1, act);
        if (reply?.id) ids.push(reply.id);
        if (settle) await rest();
      }
      await rest();
      studio.heal();
      if (ids.length > 0) for (const action of ["reject", "abandon"]) await bulk(action, ids);

      const { jobs } = (await admin.get(`/v1/admin/jobs?tenant=${caller.tenant}`)).body;
      const { total, budgets } = await usage(caller);
      const sum = (figure) => jobs.reduce((all, job) => all + Math.round(figure(job) * 1e6), 0) / 1e6;
      const charged = sum(({ cost }) => cost.charged);
      expect(jobs.filter(({ status }) => status !== "Succeeded" && status !== "Failed")).toEqual([]);
      expect(total).toMatchObject({
        jobs: jobs.length,
        charged,
        reserved: 0,
        saved: sum(({ cost }) => cost.saved),
        writtenOff: sum(({ writtenOff }) => writtenOff),
      });
      expect([budgets[0].used.cost, charged <= 0.9]).toEqual([charged, true]);
    },
  );
  await fc.assert(property, { seed: 6, numRuns: 4, endOnFailure: true });
});

it("sorts out a batch that mixes replays, repeats, conflicts and more than the budget takes", async () => {
  const caller = await service.caller({ budget: { period: "month", maxJobs: 3 } });
  const job = (requestId: string, text = "Line.") => ({
    kind: "speech",
    requestId,
    confirmExecution: requestId,
    voiceId: "studio",
    text,
  });
  const send = async (...jobs) => (await caller.post("/v1/jobs/batch", { jobs })).body.results;
  const [old] = await send(job("old"));
  const results = await send(job("a"), job("old"), job("b"), job("c"));
  expect(results).toMatchObject([{ requestId: "a" }, { id: old.id }, { requestId: "b" }, { problem: OVER }]);

  await admin.request("PATCH", `/v1/admin/keys/${caller.keyId}`, { budget: null });
  const [, first, ...rest] = await send(job("old"), job("c"), job("c", "Other."), job("c"));
  expect(rest).toMatchObject([{ problem: { code: "request_id_conflict" } }, { id: first.id }]);
  expect((await usage(caller)).total.jobs).toBe(4);
});
