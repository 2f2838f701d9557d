import { rm } from "node:fs/promises";
import { Onetake, verifyWebhook } from "@onetake/client";
import { DAY_MS } from "@onetake/contracts";
import { auditOnce, sweepOnce } from "@onetake/worker";
import OpenAI from "openai";
import { afterAll, expect, it, onTestFinished } from "vitest";
import { startSimulator } from "../simulator/index.ts";
import { launchBrowser } from "../support/browser.ts";
import { catalogueOf } from "../support/catalogue.ts";
import { button, confirm, go, signingInWith } from "../support/console.ts";
import { ADMIN_KEY, times } from "../support/http.ts";
import { startReceiver } from "../support/receiver.ts";
import { startService } from "../support/service.ts";
import { workspacesFor } from "../support/workspace.ts";

const [simulator, receiver, browser] = await Promise.all([startSimulator(), startReceiver(), launchBrowser()]);
const [one, two] = [0, 1].map(() => simulator.account("openai"));
const setUp = catalogueOf({ one: [one, { maxRetries: 0 }], two: [two, { maxRetries: 0 }] });
const service = await startService(setUp);
afterAll(() => Promise.all([service.stop(), browser.close(), receiver.stop()]).then(simulator.stop));
const admin = new Onetake({ url: service.url, key: ADMIN_KEY });
const shop = await service.caller({ tenant: "shop" });
const workspace = workspacesFor(service.url, shop.key);
const signIn = signingInWith(browser);

const speech = (customer, more = {}) => ({ text: "Your order has shipped.", voiceId: "one", customer, ...more });
const usageOf = async (caller, query) => (await caller.get(`/v1/usage?${query}`)).body;

/** All that Redis holds as text, in its keys' names too. */
async function everythingIn({ redis }) {
  const READERS = {
    hash: (key) => redis.hgetall(key),
    zset: (key) => redis.zrange(key, 0, -1),
    list: (key) => redis.lrange(key, 0, -1),
  };
  const keys = await redis.keys("onetake:*");
  return JSON.stringify(await Promise.all(keys.map(async (key) => [key, await READERS[await redis.type(key)]?.(key)])));
}

it("bills a customer by voice, also through the OpenAI routes, and lists their jobs", async () => {
  const caller = await service.caller();
  const dialogue = await caller.run("dialogue", {
    script: "A: Four\nB: Five!",
    voiceMapping: { A: "one", B: "two" },
    customer: "=1+1",
  });
  expect(dialogue).toMatchObject({ tenant: caller.tenant, customer: "=1+1" });
  const openAi = new OpenAI({ baseURL: `${service.url}/openai/v1`, apiKey: caller.key });
  await openAi.images.generate({ model: "one", prompt: "A lamp", n: 2, user: "bo" });
  await caller.run("speech", speech(undefined));

  expect((await usageOf(caller, "by=customer,voice")).rows).toMatchObject([
    { customer: null, voice: "one", jobs: 1, characters: 23 },
    { customer: "=1+1", voice: "one", jobs: 1, characters: 4, seconds: expect.toSatisfy((seconds) => seconds > 0) },
    { customer: "=1+1", voice: "two", jobs: 0, characters: 5 },
    { customer: "bo", jobs: 1, pictures: 2 },
  ]);
  expect((await caller.get("/v1/usage.csv?by=customer")).body).toContain(`"'=1+1",1,`);
  expect((await admin.listAll({ customer: "=1+1" })).jobs).toMatchObject([{ id: dialogue.id }]);
  expect((await caller.get("/v1/jobs?customer=")).status).toBe(400);
  expect((await caller.get("/v1/usage?by=colour")).body.detail).toMatch(/day, key, kind, customer/);
});

it("gives a customer their own budget or none, also for a retry, and lists what was refused", async () => {
  const caller = await service.caller();
  const { tenant } = caller;
  await admin.setTenant(tenant, { customerBudget: { period: "day", maxJobs: 1 } });
  expect(await admin.setTenant(tenant, { budget: null })).toMatchObject({ customerBudget: { maxJobs: 1 } });
  one.fail("bad_request");
  const failed = await caller.run("speech", speech("ann"));
  await caller.run("speech", speech("ann"));
  expect((await caller.post(`/v1/jobs/${failed.id}/retry`)).body).toMatchObject({ status: 402, budget: "customer" });
  await expect(caller.run("speech", speech("ann", { requestId: "late" }))).rejects.toThrow(
    "402: This would take the customer past",
  );

  await admin.setCustomer(tenant, "ann", { budget: { period: "day", maxJobs: 2 } });
  expect(await admin.setCustomer(tenant, "ann", { enabled: false })).toMatchObject({
    budget: { maxJobs: 2 },
    enabled: false,
  });
  await expect(caller.run("speech", speech("ann"))).rejects.toThrow("403");
  expect((await caller.request("DELETE", "/v1/customers/ann")).status).toBe(403);
  await admin.setCustomer(tenant, "ann", { enabled: true });
  await caller.run("speech", speech("ann"));
  expect((await usageOf(caller, "customer=ann")).budgets).toMatchObject([{ customer: "ann", left: { jobs: 0 } }]);
  await expect(caller.run("speech", speech("ann", { format: "ogg" }))).rejects.toThrow("400");
  await expect
    .poll(() => admin.refusals(tenant))
    .toMatchObject([
      { status: 400, fields: ["format"] },
      { code: "disabled" },
      { requestId: "late", customer: "ann", budget: "customer" },
    ]);
});

it("erases a customer's name everywhere, keeps the sums, and does so again after a restore", async () => {
  let own = await startService(setUp);
  onTestFinished(() => own.stop());
  const caller = await own.caller({ tenant: "shop" });
  const path = "/v1/admin/tenants/shop/customers/leaver";
  await own.admin.request("PUT", path, { budget: { period: "month", maxJobs: 2 } });
  const { id } = await caller.run("speech", speech("leaver"));
  await caller.request("DELETE", `/v1/jobs/${id}`);
  const open = await caller.submit("speech", speech("leaver", { runAt: new Date(Date.now() + DAY_MS).toISOString() }));
  await expect(caller.run("speech", speech("leaver"))).rejects.toThrow("402");
  expect((await caller.request("DELETE", "/v1/customers/leaver")).body).toMatchObject({ status: 409, jobId: open.id });
  await caller.post(`/v1/jobs/${open.id}/cancel`);
  const { total } = await usageOf(caller, "customer=leaver");
  expect(total).toMatchObject({ jobs: 2, characters: 23 });
  const data = await own.backUp();
  onTestFinished(() => rm(data, { recursive: true }));

  expect((await caller.request("DELETE", "/v1/customers/leaver")).body).toEqual({ jobs: 2 });
  expect(await everythingIn(own)).not.toContain("leaver");
  await own.stopProcesses();
  own = await startService({ ...setUp, data, restoreInto: own });
  expect(await everythingIn(own)).not.toContain("leaver");
  expect((await usageOf(own.admin, "by=customer")).rows).toEqual([{ tenant: "shop", customer: null, ...total }]);
});

it("shows undelivered events to the commands and the console, and sends them all to a mended address", async () => {
  const gone = Object.assign(await startReceiver(), { answer: 410 });
  onTestFinished(gone.stop);
  await admin.setTenant("shop", { webhookUrl: gone.url, customerBudget: { period: "day", maxJobs: 2 } });
  const traceparent = "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01";
  await times(2, () => shop.submit("speech", speech("ann"), { traceparent }));
  await expect.poll(async () => (await shop.get("/v1/jobs?webhook=failed")).body.jobs).toHaveLength(2);
  await expect.poll(async () => (await service.redis.hvals("onetake:alerts")).join()).toContain('"isGivenUp":true');
  const { run } = workspace();
  const [doctor, usage] = await Promise.all([run("doctor"), run("usage --by customer,provider")]);
  expect(doctor.stdout).toMatch("has not taken the events of 2 jobs");
  expect(usage.stdout).toMatch(/ann +one +2 +46 /);

  const page = await signIn(service.url);
  await page.getByRole("heading", { name: "Undelivered webhooks · 2 jobs" }).waitFor();
  await admin.setTenant("shop", { webhookUrl: `${receiver.url}/mended` });
  await button(page, "Send all again").click();
  await expect.poll(() => receiver.requests).toHaveLength(3);
  const { body, headers } = receiver.requests.find(({ body }) => !body.includes("budget.warning"));
  const { secret } = (await shop.get("/v1/webhooks/secret")).body;
  expect(verifyWebhook(secret, body, headers).data).toMatchObject({ tenant: "shop", customer: "ann" });
  expect(headers.traceparent).toBe(traceparent);
  expect((await shop.get("/v1/jobs?webhook=failed")).body.jobs).toEqual([]);

  await go(page, "Usage");
  await page.getByRole("checkbox", { name: "Customer" }).check();
  await page.getByRole("row", { name: /shop.* ann 2 46/ }).waitFor();
  await times(25, (at) => admin.createKey({ tenant: "crowd", name: `Key ${at}` }));
  await go(page, "Keys");
  await page.getByText(/^1–20 \/ 2\d$/).waitFor();
  await page.getByRole("searchbox").fill("SHOP");
  await button(page, "One customer").click();
  await page.getByRole("dialog").getByLabel("Customer").fill("ann");
  await page.getByLabel("Accept their jobs").uncheck();
  await confirm(page, "Save");
  await expect(shop.run("speech", speech("ann"))).rejects.toThrow("403");
  await button(page, "Refusals").click();
  await page.getByRole("dialog").getByText("403 disabled").waitFor();

  expect((await run("jobs prune --admin --tenant shop --customer ann --yes")).exitCode).toBe(0);
  expect((await usageOf(shop, "by=customer")).rows).toMatchObject([{ customer: null, jobs: 2 }]);
});

it("shows on Bull Board what waits for a switch or for its time, and starts a job at its runAt", async () => {
  const own = await startService({ ...setUp, idle: true });
  onTestFinished(own.stop);
  const caller = await own.caller();
  const inDays = (days) => ({ runAt: new Date(Date.now() + days * DAY_MS).toISOString() });
  const held = await caller.submit("speech", speech("ann", { voiceId: "two" }));
  await own.admin.request("PUT", "/v1/admin/providers/two", { enabled: false });
  await own.startWorkers();
  await caller.run("speech", speech("ann"));
  const [later, reusing, dropped] = await times(3, (at) =>
    caller.submit("speech", speech("ann", { ...inDays(20), reuse: at === 1 })),
  );
  await expect(caller.submit("speech", speech("ann", inDays(31)))).rejects.toThrow("runAt must be within 30 days");
  expect((await caller.post(`/v1/jobs/${dropped.id}/cancel`)).body).toMatchObject({
    status: "Failed",
    error: { code: "canceled" },
  });
  expect((await usageOf(caller, "")).total.reserved).toBeCloseTo(later.cost.estimated + held.cost.estimated, 6);

  const delayedIn = async (name) => {
    const { queues } = (await own.admin.get(`/admin/queues/api/queues?activeQueue=${name}&status=delayed`)).body;
    const { counts, jobs } = queues.find((each) => each.name === name);
    return [counts.delayed, ...jobs.map(({ name, data }) => `${name} ${data.jobId}`)];
  };
  await expect.poll(() => delayedIn("tts-two")).toEqual([1, `held back: switched off ${held.id}`]);
  expect(await delayedIn("finish")).toEqual([2, ...[later, reusing].map(({ id }) => `start ${id}`).sort()]);

  const pass = async (days) => {
    own.clock.aheadMs += days * DAY_MS;
    await Promise.all([auditOnce(own), sweepOnce(own)]);
  };
  await pass(19);
  for (const { id } of [later, reusing]) expect(await caller.job(id)).toMatchObject({ status: "Pending", outputs: [] });
  await pass(1.5);
  for (const { id } of [later, reusing]) expect((await caller.settled(id)).status).toBe("Succeeded");
});
