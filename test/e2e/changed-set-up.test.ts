import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { serveOnLoopback } from "@onetake/testing/loopback";
import { startRedisProcess } from "@onetake/testing/redis";
import { execa } from "execa";
import sharp from "sharp";
import { expect, it, onTestFinished } from "vitest";
import { stringify } from "yaml";
import { startSimulator } from "../simulator/index.ts";
import { catalogueOf } from "../support/catalogue.ts";
import { startCluster, startEmptyCluster } from "../support/cluster.ts";
import { ADMIN_KEY, Http, newCaller } from "../support/http.ts";
import { Deployment, ONETAKE } from "../support/processes.ts";
import { startService } from "../support/service.ts";

const open = (simulator) => ({ studio: simulator.account("openai") });

it("says that a queued job's provider is gone, and goes on under formerNames", async () => {
  const { accounts, deployment, caller } = await startEmptyCluster(onTestFinished, open);
  const { id } = await caller.submit("speech", { voiceId: "studio", text: "Queued." });
  const rename = (settings) => {
    const { catalogue } = catalogueOf({ renamed: [accounts.studio, settings] });
    writeFileSync(join(deployment.folder, "onetake.yaml"), stringify(catalogue));
  };
  rename({});
  const [api, stranger] = await Promise.all([deployment.api(), deployment.worker()]);
  const again = new Http(api.url, caller.key);
  await expect.poll(async () => JSON.stringify((await again.job(id)).warnings)).toContain("studio");
  await expect.poll(async () => (await again.get("/v1/diagnosis")).body.missingProviders).toHaveLength(1);
  const doctor = await execa(process.execPath, [ONETAKE, "doctor"], {
    cwd: deployment.folder,
    env: { ONETAKE_URL: api.url, ONETAKE_KEY: caller.key },
    reject: false,
  });
  expect(doctor.stdout).toMatch(/lacks: studio.*formerNames/);
  expect(stranger.output()).toContain("formerNames");
  await stranger.stop();
  rename({ formerNames: ["studio"] });
  await deployment.worker();
  expect([(await again.settled(id)).status, accounts.studio.bills.length]).toEqual(["Succeeded", 1]);
});

it("keeps a renamed provider's switch, and reuses what was bought under its former name", async () => {
  const { accounts, deployment, api, worker, caller } = await startCluster(onTestFinished, open);
  const line = { voiceId: "studio", text: "Bought." };
  const bought = await caller.run("speech", line);
  await worker.stop();
  const queued = await caller.submit("speech", { ...line, text: "Queued." });
  await new Http(api.url, ADMIN_KEY).request("PUT", "/v1/admin/providers/studio", { enabled: false });

  const { catalogue } = catalogueOf(accounts);
  catalogue.providers = { renamed: { ...catalogue.providers.studio, formerNames: ["studio"] } };
  for (const entry of [catalogue.voices.studio, catalogue.imageModels.studio]) entry.provider = "renamed";
  writeFileSync(join(deployment.folder, "onetake.yaml"), stringify(catalogue));
  const [{ url }] = await Promise.all([deployment.api(), deployment.worker()]);
  const [again, admin] = [new Http(url, caller.key), new Http(url, ADMIN_KEY)];
  await expect
    .poll(async () => (await admin.get("/v1/admin/providers")).body.providers)
    .toMatchObject([{ name: "renamed", enabled: false, queues: [{ backlog: 1 }, { backlog: 0 }] }]);
  expect((await admin.get("/v1/admin/jobs?provider=renamed")).body.jobs).toHaveLength(2);
  const retake = (text, basedOn) => again.post("/v1/jobs/speech", { ...line, requestId: "retake", text, basedOn });
  expect((await retake("Bought.", bought.id)).body).toMatchObject({ calls: 0, reusedCalls: 1 });
  expect([(await retake("Queued.", queued.id)).status, accounts.studio.bills.length]).toEqual([409, 1]);

  await admin.request("PUT", "/v1/admin/providers/renamed", { enabled: true });
  expect([(await again.settled(queued.id)).status, accounts.studio.bills.length]).toEqual(["Succeeded", 2]);
});

it("says that a voice has changed, and buys its lines again only when told to", async () => {
  const { accounts, deployment, api, caller } = await startCluster(onTestFinished, open);
  const say = (url: string, ...flags: string[]) =>
    execa(process.execPath, [ONETAKE, "say", "Hello.", "-o", "a.wav", "--yes", ...flags], {
      cwd: deployment.folder,
      env: { ONETAKE_URL: url, ONETAKE_KEY: caller.key },
    });
  await say(api.url);
  const { catalogue } = catalogueOf(accounts);
  catalogue.voices.studio.version = "2";
  writeFileSync(join(deployment.folder, "onetake.yaml"), stringify(catalogue));
  const { url } = await deployment.api();
  const advice = expect.stringMatching(/The voice studio has changed.*--refresh/);
  expect([(await say(url)).stderr, accounts.studio.bills.length]).toEqual([advice, 1]);
  await say(url, "--refresh");
  expect([accounts.studio.bills.length, readFileSync(join(deployment.folder, "a.wav")).length > 0]).toEqual([2, true]);
});

it.for([
  ["-@dangerous", "+info"],
  ["-@scripting", "script"],
])("gives the remedy for a Redis user with %s", async ([rule, remedy]) => {
  const redis = await startRedisProcess(["--user", "limited", "on", ">secret", "~*", "&*", "+@all", rule]);
  const deployment = new Deployment({ REDIS_URL: redis.url.replace("//", "//limited:secret@") });
  onTestFinished(() => deployment.stop().then(redis.stop));
  const worker = deployment.start(["worker"]);
  expect(await worker.exited).not.toBe(0);
  expect(worker.output()).toContain(remedy);
  expect(worker.output()).not.toMatch(/^\s+at /m);
});

it("goes on at its rate when the clock is set back", async () => {
  const simulator = await startSimulator();
  const service = await startService(
    catalogueOf({ studio: [simulator.account("openai"), { requestsPerMinute: 600 }] }),
  );
  onTestFinished(() => service.stop().then(simulator.stop));
  const caller = await service.caller();
  service.clock.aheadMs = 3_600_000;
  await caller.run("speech", { voiceId: "studio", text: "Before." });
  service.clock.aheadMs = 0;
  expect((await caller.run("speech", { voiceId: "studio", text: "After." })).status).toBe("Succeeded");
});

it("erases a deleted job's text from the files of `up`'s own Redis", async () => {
  const deployment = new Deployment({ ONETAKE_ADMIN_KEY: ADMIN_KEY });
  onTestFinished(() => deployment.stop("SIGTERM"));
  const first = await deployment.up();
  const caller = await newCaller(first.url);
  const isOnDisk = async () =>
    !(await execa("grep", ["-rq", "A private line", ".onetake/redis"], { cwd: deployment.folder, reject: false }))
      .failed;
  const { id } = await caller.run("speech", { voiceId: "narrator", text: "A private line." });
  await caller.request("DELETE", `/v1/jobs/${id}`);
  expect(await isOnDisk()).toBe(true);
  await first.stop();
  await deployment.up();
  await expect.poll(isOnDisk).toBe(false);
});

it.for([
  [[], "Failed"],
  [["127.0.0.1"], "Succeeded"],
])(
  "downloads from a private server by downloadHosts %j, whatever webhooks may reach",
  async ([downloadHosts, status]) => {
    const picture = await sharp({ create: { width: 1024, height: 1024, channels: 3, background: "red" } })
      .png()
      .toBuffer();
    const files = await serveOnLoopback((_, response) => void response.end(picture));
    const provider = await serveOnLoopback(
      (_, response) => void response.end(JSON.stringify({ data: [{ url: files.url }] })),
    );
    const catalogue = {
      providers: { own: { type: "openai", baseUrl: provider.url, downloadHosts } },
      imageModels: { own: { provider: "own", model: "any", pricePerImage: 0.01 } },
    };
    const service = await startService({ catalogue });
    onTestFinished(() => service.stop().then(files.stop).then(provider.stop));
    expect((await (await service.caller()).run("image", { prompt: "Red." })).status).toBe(status);
  },
);

it("lists the common keys beside a provider's unknown one", async () => {
  const deployment = new Deployment({}, { providers: { local: { type: "builtin", concurency: 2 } } });
  onTestFinished(() => deployment.stop());
  const up = deployment.start(["up"]);
  await up.exited;
  expect(up.output()).toMatch(/concurency.*requestsPerMinute/s);
});

// `script` lends a terminal, and takes other options on macOS.
it.runIf(process.platform === "linux")("exits cleanly when its terminal has been closed", async () => {
  const deployment = new Deployment();
  onTestFinished(() => deployment.stop());
  const note = (name: string) => readFileSync(join(deployment.folder, name), "utf8").trim();
  const command = `trap '' HUP; "$NODE" "$ONETAKE" up & echo $! > pid; wait $!; echo $? > code`;
  const env = { PATH: process.env.PATH, PORT: "0", NODE: process.execPath, ONETAKE };
  const terminal = execa("script", ["-qc", command, "/dev/null"], {
    cwd: deployment.folder,
    env,
    extendEnv: false,
    reject: false,
  });
  await expect.poll(() => note(".onetake/url")).toContain("http");
  terminal.kill("SIGKILL");
  await terminal;
  process.kill(Number(note("pid")), "SIGHUP");
  await expect.poll(() => note("code")).toBe("0");
});
