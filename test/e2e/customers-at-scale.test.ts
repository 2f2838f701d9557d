import { readFileSync } from "node:fs";
import { join } from "node:path";
import { toMicros, UsageGroup } from "@onetake/contracts";
import { startRedisProcess } from "@onetake/testing/redis";
import { afterAll, expect, it, onTestFinished } from "vitest";
import { startSimulator } from "../simulator/index.ts";
import { catalogueOf } from "../support/catalogue.ts";
import { ADMIN_KEY, Http, newCaller, times } from "../support/http.ts";
import { Deployment, startProcess } from "../support/processes.ts";
import { startReceiver } from "../support/receiver.ts";

const ROOT = join(import.meta.dirname, "../..");

const [redis, simulator, receiver] = await Promise.all([startRedisProcess(), startSimulator(), startReceiver()]);
const [one, two] = [0, 1].map(() => simulator.account("openai", { sampleRate: 3_000 }));
const { catalogue, variables } = catalogueOf({ one: [one, { concurrency: 32 }], two: [two, { concurrency: 32 }] });
Object.assign(catalogue.voices.one, { pricePerMillionChars: 1_000 });
Object.assign(catalogue.voices.two, { pricePerMillionChars: 2_000 });
const deployment = new Deployment({ REDIS_URL: redis.url, ...variables }, catalogue);
const SPANS_FILE = join(deployment.folder, "spans");
const tracing = { NODE_OPTIONS: `--import=${join(ROOT, "test/support/record-spans.js")}`, SPANS_FILE };
const [api, plainApi, worker] = await Promise.all([
  deployment.api(tracing),
  deployment.api(),
  deployment.worker([], tracing),
]);
afterAll(() => Promise.all([deployment.stop(), redis.stop(), simulator.stop(), receiver.stop()]));
const admin = new Http(api.url, ADMIN_KEY);

it("follows a request's trace through the API, a sender and a worker, and out in the webhook", async () => {
  const caller = await newCaller(api.url);
  const [traceId, callerSpan] = ["4bf92f3577b34da6a3ce929d0e0e4736", "00f067aa0ba902b7"];
  const request = {
    script: "A: Secret words.\nA: More.",
    voiceMapping: { A: "one" },
    webhookUrl: `${receiver.url}/traced`,
  };
  const { id } = await caller.submit("dialogue", request, {
    traceparent: `00-${traceId}-${callerSpan}-01`,
    prefer: "wait=60",
  });
  const read = () =>
    readFileSync(SPANS_FILE, "utf8")
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
  await expect
    .poll(() =>
      read()
        .map(({ name }) => name.replace("onetake.", ""))
        .sort()
        .join(" "),
    )
    .toBe("admit assemble attempt attempt deliver wait wait");

  const [admit, ...others] = read();
  expect(admit).toMatchObject({
    name: "onetake.admit",
    traceId,
    parentId: callerSpan,
    pid: api.pid,
    attributes: { "onetake.job_id": id },
  });
  for (const span of others) {
    const pid = /attempt|wait/.test(span.name) ? worker.senderPid() : worker.pid;
    expect(span).toMatchObject({
      traceId,
      parentId: admit.spanId,
      pid,
      attributes: { "onetake.tenant": caller.tenant },
    });
  }
  const delivery = others.find(({ name }) => name === "onetake.deliver");
  expect(receiver.requests[0].headers.traceparent).toBe(`00-${traceId}-${delivery.spanId}-01`);
  expect(JSON.stringify(read())).not.toContain("Secret");
  const lines = () => [api, worker].flatMap(({ output }) => output().split("\n")).filter((line) => line.includes(id));
  await expect.poll(() => lines().length).toBe(4);
  for (const line of lines()) expect(JSON.parse(line)).toMatchObject({ tenant: caller.tenant, trace_id: traceId });
});

it("holds 50 customers to their budgets through a rush at two APIs, warns of each once, and bills what the providers did", async () => {
  const { key, tenant } = await newCaller(api.url);
  const billsBefore = one.bills.length;
  const customerBudget = { period: "month", maxCost: 0.1 };
  await admin.request("PUT", `/v1/admin/tenants/${tenant}`, { customerBudget, webhookUrl: `${receiver.url}/rush` });
  const callers = [api, plainApi].map(({ url }) => new Http(url, key));
  const job = (at) => ({
    kind: "speech",
    requestId: `${at}`,
    confirmExecution: `${at}`,
    customer: `客户 ${at % 50}`,
    text: "Ten chars.",
    voiceId: at % 3 ? "one" : "two",
  });
  const results = (
    await times(100, (lot) =>
      callers[lot % 2].post("/v1/jobs/batch", { jobs: Array.from({ length: 10 }, (_, at) => job(10 * lot + at)) }),
    )
  ).flatMap(({ body }) => body.results);
  const accepted = results.filter(({ id }) => id);
  expect(new Set(results.flatMap(({ problem }) => (problem ? `${problem.status} ${problem.budget}` : [])))).toEqual(
    new Set(["402 customer"]),
  );

  const events = () => receiver.requests.filter(({ path }) => path === "/rush").map(({ body }) => JSON.parse(body));
  await expect.poll(() => events().length, { timeout: 60_000 }).toBe(accepted.length + 100);
  for (const type of ["budget.warning", "budget.exceeded"])
    expect(new Set(events().flatMap((event) => (event.type === type ? event.data.customer : []))).size).toBe(50);

  const usageBy = async (by) => (await callers[0].get(`/v1/usage?by=${by}`)).body;
  const { total, rows } = await usageBy("customer");
  expect(rows.map(({ charged }) => charged > 0.08 && charged <= 0.1)).toEqual(Array(50).fill(true));
  expect(total).toMatchObject({ jobs: accepted.length, characters: 10 * accepted.length, reserved: 0 });
  for (const by of [...UsageGroup.options, "customer,provider,voice"]) {
    const { rows } = await usageBy(by);
    for (const [figure, sum] of Object.entries(total))
      expect(
        rows.reduce((all, row) => all + toMicros(row[figure]), 0),
        `${figure} by ${by}`,
      ).toBe(toMicros(sum));
  }
  const counts = [one.bills.length - billsBefore, two.bills.length];
  expect(
    (await usageBy("provider")).rows.map(({ provider, characters, charged }) => [
      provider,
      characters,
      toMicros(charged),
    ]),
  ).toEqual([
    ["one", 10 * counts[0], 10_000 * counts[0]],
    ["two", 10 * counts[1], 20_000 * counts[1]],
  ]);
});

it("runs the example of a backend", async () => {
  const { key, tenant } = await newCaller(api.url);
  const env = {
    ONETAKE_URL: plainApi.url,
    ONETAKE_KEY: key,
    ONETAKE_ADMIN_KEY: ADMIN_KEY,
    TENANT: tenant,
    VOICE: "one",
    PORT: "0",
  };
  const started = startProcess(["examples/backend.js"], ROOT, env);
  onTestFinished(async () => void (await started.stop()));
  const backend = new Http((await started.printed(/is at (\S+)\n/))[1]);
  const order = (customer, clip) =>
    backend.request(
      "PUT",
      `/customers/${customer}/clips/${clip}`,
      { text: "Hello." },
      { "content-type": "application/json" },
    );
  for (const clip of [1, 1, 2, 3, 4, 5]) expect((await order("ann", clip)).status).toBe(202);
  expect(await order("ann", 6)).toMatchObject({ status: 402, body: { budget: "customer" } });
  await order("bo", 1);
  await expect
    .poll(async () => (await backend.get("/customers/bo/clips/1")).body)
    .toEqual({ status: "Succeeded", url: expect.stringContaining("/files/") });
  await expect
    .poll(async () => (await backend.get("/customers/ann/bill")).body)
    .toMatchObject({
      jobs: 5,
      saved: expect.closeTo(0.027, 2),
      left: { jobs: 0 },
      notices: ["budget.exceeded", "budget.warning"],
    });
});
