/** Paid calls are held by a process of their own. */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, existsSync, openSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { startRedisProcess } from "@onetake/testing/redis";
import { it } from "vitest";
import { startSimulator } from "../simulator/index.ts";
import { catalogueOf } from "../support/catalogue.ts";
import { startEmptyCluster } from "../support/cluster.ts";
import { Http, times } from "../support/http.ts";
import { Deployment, isSender, ONETAKE } from "../support/processes.ts";

const open = (simulator) => ({ studio: simulator.account("openai") });
const submit = (caller, count) =>
  times(count, (at) => caller.submit("speech", { voiceId: "studio", text: `Line ${at}` }));
const statuses = async (caller, jobs) =>
  new Set(await Promise.all(jobs.map(async ({ id }) => (await caller.final(id)).status)));

it.concurrent("100 calls in flight at a kill -9 of the worker all succeed", async ({ expect, onTestFinished }) => {
  const { accounts, deployment, caller } = await startEmptyCluster(onTestFinished, open, { concurrency: 100 });
  const worker = await deployment.worker();
  const release = accounts.studio.hold();
  const jobs = await submit(caller, 100);
  await expect.poll(() => accounts.studio.bills).toHaveLength(100);
  await worker.stop("SIGKILL");
  release();
  expect([await statuses(caller, jobs), accounts.studio.bills.length]).toEqual([new Set(["Succeeded"]), 100]);
  await expect.poll(() => isSender(worker.senderPid())).toBe(false);
});

it.concurrent("and so do 100 at a kill -9 of up, whose Redis is then replaced", async ({ expect, onTestFinished }) => {
  const simulator = await startSimulator();
  const { studio } = open(simulator);
  const { catalogue, variables } = catalogueOf({ studio: [studio, { concurrency: 100 }] });
  const deployment = new Deployment(variables, catalogue);
  onTestFinished(() => deployment.stop("SIGTERM").then(simulator.stop));
  const first = await deployment.up();
  const key = readFileSync(join(deployment.folder, ".onetake/caller-key"), "utf8").trim();
  const release = studio.hold();
  const jobs = await submit(new Http(first.url, key), 100);
  await expect.poll(() => studio.bills).toHaveLength(100);
  await first.stop("SIGKILL");

  const second = await deployment.up();
  release();
  expect([await statuses(new Http(second.url, key), jobs), studio.bills.length]).toEqual([new Set(["Succeeded"]), 100]);
});

it.concurrent(
  "a sender that dies is replaced, and its late calls stop settling",
  async ({ expect, onTestFinished }) => {
    const { accounts, deployment, caller } = await startEmptyCluster(onTestFinished, open, { timeoutSeconds: 2 });
    const worker = await deployment.worker();
    accounts.studio.fail("timeout");
    const late = await caller.run("speech", { voiceId: "studio", text: "Late." });
    expect(late.settlesBy).not.toBeNull();
    worker.signalSender("SIGKILL");
    await worker.printed(/sender ended; starting another/);
    expect(await statuses(caller, await submit(caller, 1))).toEqual(new Set(["Succeeded"]));
    expect(await caller.final(late.id)).toMatchObject({ status: "Uncertain", settlesBy: null });
  },
);

it.concurrent("on SIGTERM it goes on listening, and says until when", async ({ expect, onTestFinished }) => {
  const { accounts, deployment, caller } = await startEmptyCluster(onTestFinished, open, { timeoutSeconds: 2 });
  const worker = await deployment.worker();
  const release = accounts.studio.hold();
  const { id, settlesBy } = await caller.run("image", { model: "studio", prompt: "Late" });
  worker.signal("SIGTERM");
  const [, until] = await worker.printed(/"calls":1,"until":"([^"]+)","msg":"listening/);
  expect((Date.parse(until) - Date.parse(settlesBy)) / 1_000).toBeCloseTo(0, 0);
  release();
  expect([await worker.exited, (await caller.job(id)).status]).toEqual([0, "Succeeded"]);
});

it.concurrent("a second signal hangs up, and the job says so at once", async ({ expect, onTestFinished }) => {
  const { accounts, deployment, caller } = await startEmptyCluster(onTestFinished, open);
  const [alone, sender] = [await deployment.worker(["--no-sender"]), deployment.start(["sender"])];
  accounts.studio.fail("timeout");
  const [{ id }] = await submit(caller, 1);
  await expect.poll(() => accounts.studio.bills).toHaveLength(1);
  // Signals within a second count as one.
  const signalling = setInterval(() => sender.signal("SIGTERM"), 200);
  // A signal that lands while Node is already exiting ends it with no code.
  expect(await sender.exited.finally(() => clearInterval(signalling))).toBeOneOf([1, null]);
  expect(await caller.job(id)).toMatchObject({
    status: "Uncertain",
    settlesBy: null,
    error: { cause: "worker_stopped" },
  });
  expect(alone.senderPid()).toBeUndefined();
});

it.concurrent.skipIf(!existsSync("/dev/full"))(
  "a log on a full disk stops nothing",
  async ({ expect, onTestFinished }) => {
    const { accounts, deployment, redis, caller } = await startEmptyCluster(onTestFinished, open);
    const full = openSync("/dev/full", "w");
    const env = { PATH: process.env.PATH, REDIS_URL: redis.url, ...accounts.studio.variables };
    const mute = spawn(process.execPath, [ONETAKE, "worker"], {
      cwd: deployment.folder,
      env,
      stdio: ["ignore", full, full],
    });
    closeSync(full);
    onTestFinished(() => void mute.kill("SIGKILL"));
    expect(await statuses(caller, await submit(caller, 20))).toEqual(new Set(["Succeeded"]));
    mute.kill("SIGTERM");
    expect(await once(mute, "exit")).toEqual([0, null]);
  },
);

it.concurrent("a worker whose sender finds no Redis ends with an error", async ({ expect, onTestFinished }) => {
  const [redis, simulator] = await Promise.all([startRedisProcess(), startSimulator()]);
  const { catalogue, variables } = catalogueOf(open(simulator));
  const deployment = new Deployment({ REDIS_URL: redis.url, ...variables }, catalogue);
  onTestFinished(async () => void (await Promise.all([deployment.stop(), redis.stop(), simulator.stop()])));
  const worker = deployment.start(["worker"]);
  await worker.printed(/sender started/);
  worker.signalSender("SIGSTOP");
  await redis.kill("SIGKILL");
  worker.signalSender("SIGCONT");
  expect(await worker.exited).toBe(1);
  await expect.poll(worker.output).toContain("could not start");
});
