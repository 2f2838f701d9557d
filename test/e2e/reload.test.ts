import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { startRedisProcess } from "@onetake/testing/redis";
import { execa } from "execa";
import { afterAll, expect, it } from "vitest";
import { stringify } from "yaml";
import { startSimulator } from "../simulator/index.ts";
import { catalogueOf } from "../support/catalogue.ts";
import { ADMIN_KEY, Http, newCaller } from "../support/http.ts";
import { Deployment, ONETAKE } from "../support/processes.ts";

const [redis, simulator] = await Promise.all([startRedisProcess(), startSimulator()]);
const [studio, newcomer] = [simulator.account("openai", { latencyMs: 150 }), simulator.account("minimax")];
const [before, after] = [catalogueOf({ studio }), catalogueOf({ studio: [studio, { concurrency: 6 }], newcomer })];
const deployment = new Deployment({ REDIS_URL: redis.url, ...before.variables }, before.catalogue);
afterAll(() => Promise.all([deployment.stop(), redis.stop(), simulator.stop()]));
const [apis, ...workers] = await Promise.all([
  Promise.all([deployment.api(), deployment.api()]),
  deployment.worker(),
  deployment.worker(),
]);
const admin = new Http(apis[0].url, ADMIN_KEY);
const { key } = await newCaller(apis[0].url);
const callers = apis.map(({ url }) => new Http(url, key));

const write = (name, text) => writeFileSync(join(deployment.folder, name), text);
const reload = async () => (await admin.post("/v1/admin/catalogue/reload")).body;
const digests = async () => (await admin.get("/v1/admin/processes")).body.processes.map(({ catalogue }) => catalogue);
const onetake = (...words) =>
  execa(process.execPath, [ONETAKE, ...words], {
    cwd: deployment.folder,
    env: { ONETAKE_URL: apis[1].url, ONETAKE_ADMIN_KEY: ADMIN_KEY },
    extendEnv: false,
    reject: false,
  });

it.for([
  ["voices: [", "Flow sequence"],
  [stringify({ ...before.catalogue, currency: "CNY" }), "currency needs a restart"],
  [
    stringify({
      providers: { own: { type: "builtin" } },
      voices: { mei: { provider: "own", voice: "zzq", pricePerMillionChars: 0 } },
    }),
    "which eSpeak NG lacks",
  ],
  // The APIs could use this one, but the workers lack its key.
  [stringify(after.catalogue), `${newcomer.provider.apiKeyEnv} is not set`],
])("changes nothing for a bad file, and says why (%#)", async ([yaml, cause]) => {
  const held = await digests();
  write("onetake.yaml", yaml);
  expect(await reload()).toMatchObject({ code: "invalid_catalogue", detail: expect.stringContaining(cause) });
  expect(await digests()).toEqual(held);
  expect(held).toHaveLength(6);
});

it("adds a provider and its voice to two APIs and two workers under load, and loses no job", async () => {
  let isLoading = true;
  const load = Array.from({ length: 8 }, async (_, at) => {
    const statuses = [];
    while (isLoading) statuses.push((await callers[at % 2].run("speech", { voiceId: "studio", text: "Load." })).status);
    return statuses;
  });
  await expect.poll(() => studio.bills.length).toBeGreaterThan(8);
  write("onetake.yaml", stringify(after.catalogue));
  write(".env", `${newcomer.provider.apiKeyEnv}=${newcomer.key}`);
  expect(await onetake("reload")).toMatchObject({ exitCode: 0, stdout: expect.stringContaining("sender") });
  for (const caller of callers)
    expect((await caller.run("speech", { voiceId: "newcomer", text: "New." })).status).toBe("Succeeded");
  await expect.poll(() => studio.stats.maxInFlight).toBe(6);
  isLoading = false;
  expect((await Promise.all(load)).flat()).toEqual(studio.bills.map(() => "Succeeded"));
  expect(JSON.stringify((await admin.get("/admin/queues/api/queues")).body)).toContain("tts-newcomer");
});

it("reaches a sender that was starting, and a worker that had lost Redis", async () => {
  const [restarting, cutOff] = workers;
  const old = restarting.senderPid();
  restarting.signalSender("SIGKILL");
  await restarting.printed(new RegExp(`"senderPid":(?!${old},)\\d+,"msg":"sender started"`));
  restarting.signalSender("SIGSTOP");
  cutOff.signal("SIGSTOP");
  await execa("redis-cli", ["-u", redis.url, "client", "kill", "type", "pubsub"]);
  await expect.poll(digests).toHaveLength(4);
  const moved = structuredClone(after.catalogue);
  moved.providers["studio"].baseUrl = simulator.account("openai").provider.baseUrl;
  write("onetake.yaml", stringify(moved));
  const [{ catalogue: digest }] = (await reload()).processes;
  restarting.signalSender("SIGCONT");
  cutOff.signal("SIGCONT");
  await expect.poll(digests).toEqual(Array(6).fill(digest));
});

it("refuses another currency once money has been counted, at a reload and at a start", async () => {
  const refusal = /are in USD, .* Set currency to USD/;
  write("yuan.yaml", stringify({ ...after.catalogue, currency: "CNY" }));
  write("onetake.yaml", stringify({ ...after.catalogue, currency: "CNY" }));
  expect((await reload()).detail).toMatch(refusal);
  // Earlier releases did not note the currency.
  await execa("redis-cli", ["-u", redis.url, "del", "onetake:currency"]);
  const api = deployment.start(["api"], { ONETAKE_CONFIG: "yuan.yaml" });
  await api.printed(/api is ready/).catch(() => undefined);
  expect([await api.exited, api.output()]).toEqual([1, expect.stringMatching(refusal)]);
});

it("shows a process whose catalogue differs", async () => {
  write("other.yaml", stringify(before.catalogue));
  await deployment.api({ ONETAKE_CONFIG: "other.yaml" });
  expect(new Set(await digests()).size).toBe(2);
  expect((await onetake("doctor")).stdout).toMatch(/FAULT .* different catalogues/);
});

it("starts a sender for the first paid provider", async ({ onTestFinished }) => {
  const alone = new Deployment(before.variables);
  onTestFinished(() => alone.stop("SIGTERM"));
  const { url } = await alone.up();
  writeFileSync(join(alone.folder, "onetake.yaml"), stringify(before.catalogue));
  const { processes } = (await new Http(url, ADMIN_KEY).post("/v1/admin/catalogue/reload")).body;
  expect(processes.map(({ role }) => role)).toEqual(["sender", "up"]);
  expect((await (await newCaller(url)).run("speech", { voiceId: "studio", text: "First." })).status).toBe("Succeeded");
});
