import { it } from "vitest";
import { startEmptyCluster } from "../support/cluster.ts";
import { times } from "../support/http.ts";

it.concurrent(
  "a worker killed while polling Replicate or Microi resumes the same task",
  async ({ expect, onTestFinished }) => {
    const { accounts, deployment, caller } = await startEmptyCluster(onTestFinished, (simulator) => ({
      replicate: simulator.account("replicate", { taskMs: 0 }),
      microi: simulator.account("microi", { taskMs: 0 }),
    }));
    const worker = await deployment.worker();
    const releases = Object.values(accounts).map((account) => account.hold());
    const jobs = await Promise.all(
      Object.keys(accounts).map((model) => caller.submit("image", { model, prompt: "A kettle" })),
    );
    await expect.poll(() => Object.values(accounts).every(({ stats }) => stats.polls > 0)).toBe(true);
    await worker.stop("SIGKILL");
    for (const release of releases) release();
    await deployment.worker();
    for (const { id } of jobs) expect(await caller.settled(id)).toMatchObject({ status: "Succeeded" });
    for (const { bills, stats } of Object.values(accounts)) expect([bills.length, stats.requests]).toEqual([1, 1]);
  },
);

it.concurrent(
  "a sender frozen past its deadline and then continued causes no second call",
  async ({ expect, onTestFinished }) => {
    const open = (simulator) => ({ studio: simulator.account("openai") });
    const { accounts, deployment, caller } = await startEmptyCluster(onTestFinished, open, { timeoutSeconds: 2 });
    const worker = await deployment.worker();
    const release = accounts.studio.hold();
    const { id } = await caller.submit("speech", { voiceId: "studio", text: "Frozen." });
    await expect.poll(() => accounts.studio.bills).toHaveLength(1);
    worker.signalSender("SIGSTOP");
    release();
    expect(await caller.settled(id)).toMatchObject({ status: "Uncertain", error: { cause: "worker_stopped" } });

    worker.signalSender("SIGCONT");
    await expect.poll(async () => (await caller.job(id)).status).toBe("Succeeded");
    expect(accounts.studio.stats.requests).toBe(1);
  },
);

it.concurrent(
  "SIGTERM under load leaves nothing uncertain; two workers share one concurrency",
  async ({ expect, onTestFinished }) => {
    const open = (simulator) => ({ studio: simulator.account("openai", { latencyMs: 300 }) });
    const { accounts, deployment, caller } = await startEmptyCluster(onTestFinished, open, { concurrency: 12 });
    const [worker, second] = await times(2, () => deployment.worker());
    // On a busy machine the workers would keep up with the submissions, and the signal would find no backlog.
    const release = accounts.studio.hold();
    const jobs = await times(120, (at) => caller.submit("speech", { voiceId: "studio", text: `Line ${at}` }));
    release();
    await expect.poll(() => accounts.studio.bills.length).toBeGreaterThan(30);
    expect(await Promise.all([worker.stop(), second.stop()])).toEqual([0, 0]);
    expect(accounts.studio.bills.length).toBeLessThan(120);

    await deployment.worker();
    for (const { id } of jobs) expect((await caller.settled(id)).status).toBe("Succeeded");
    expect([accounts.studio.bills.length, accounts.studio.stats.maxInFlight]).toEqual([120, 12]);
  },
);
