import { execa } from "execa";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { type Account, PROVIDER_TYPES } from "../simulator/index.ts";
import { catalogueOf } from "../support/catalogue.ts";
import { startCluster } from "../support/cluster.ts";
import { ADMIN_KEY } from "../support/http.ts";
import { Deployment, ONETAKE } from "../support/processes.ts";

let cluster: Awaited<ReturnType<typeof startCluster<Record<string, Account>>>>;
let stop: () => Promise<void>;
beforeAll(async () => {
  cluster = await startCluster(
    (cleanUp) => (stop = cleanUp),
    // Each use of Microi's token replaces it, and the one before expires at once.
    (simulator) => Object.fromEntries(PROVIDER_TYPES.map((type) => [type, simulator.account(type, { tokenMs: 0 })])),
  );
});
afterAll(() => stop());

const run = (cwd: string, env: object, args: string[]) =>
  execa(process.execPath, [ONETAKE, "doctor", ...args], {
    cwd,
    env: { PATH: process.env.PATH, ...env },
    extendEnv: false,
    reject: false,
  });

async function doctor(env = {}, ...args: string[]) {
  const { accounts, redis, api, caller, deployment } = cluster;
  const service = { REDIS_URL: redis.url, ONETAKE_URL: api.url, ONETAKE_KEY: caller.key, ONETAKE_ADMIN_KEY: ADMIN_KEY };
  const variables = { ...catalogueOf(accounts).variables, ...service, ...env };
  const { exitCode, stdout, stderr } = await run(deployment.folder, variables, ["--json", ...args]);
  const { faultyLayers, checks = [] } = JSON.parse(stdout || "{}");
  const named = (status: string) => checks.filter((check) => check.status === status).map(({ name }) => name);
  const bills = Object.values(accounts).flatMap(({ bills }, at) => bills.splice(0).map(() => PROVIDER_TYPES[at]));
  return { exitCode, stdout, stderr, faultyLayers, faults: named("fault"), skipped: named("skipped"), checks, bills };
}

describe("doctor", () => {
  it("passes a healthy service, and buys nothing", async () => {
    expect(await doctor()).toMatchObject({ exitCode: 0, faultyLayers: [], skipped: ["job"], bills: [] });
  });

  it("gives the uncertain jobs by cause, with the money at stake", async () => {
    for (const fault of ["reset_after", "reset_after", "gateway_500"]) {
      cluster.accounts.openai.fail(fault);
      await cluster.caller.run("speech", { voiceId: "openai", text: "a".repeat(1_000) });
    }
    const { exitCode, checks } = await doctor();
    expect([exitCode, checks.filter(({ name }) => name === "uncertain")]).toMatchObject([
      0,
      [
        { status: "warning", message: expect.stringContaining("connection_lost: 2 jobs, 0.03 USD at stake") },
        { status: "warning", message: expect.stringContaining("unclear_answer: 1 job, 0.015 USD at stake") },
      ],
    ]);
  });

  it("names only the call layer for wrong provider keys, and does not repeat them", async () => {
    const names = Object.keys(catalogueOf(cluster.accounts).variables);
    const result = await doctor(Object.fromEntries(names.map((name) => [name, "not-the-key"])));
    expect(result).toMatchObject({ exitCode: 1, faultyLayers: ["call"], faults: PROVIDER_TYPES, bills: [] });
    expect(result.stdout).not.toContain("not-the-key");
  });

  it.for([ADMIN_KEY, ""])("names only the tools layer for a wrong ONETAKE_KEY (admin key: %j)", async (adminKey) => {
    const result = await doctor({ ONETAKE_KEY: "otk_wrong", ONETAKE_ADMIN_KEY: adminKey });
    expect(result).toMatchObject({ exitCode: 1, faultyLayers: ["tools"], bills: [] });
  });

  it("with --live, buys one call from each provider, once the price is agreed to", async () => {
    expect(await doctor({}, "--live")).toMatchObject({
      exitCode: 2,
      stderr: expect.stringContaining("--yes"),
      bills: [],
    });
    expect(await doctor({}, "--live", "--yes")).toMatchObject({ exitCode: 0, skipped: [], bills: PROVIDER_TYPES });
  });

  it("names only the capability layer for a stopped worker, and buys nothing even with --live", async () => {
    await cluster.worker.stop("SIGKILL");
    const result = await doctor({}, "--live", "--yes");
    expect(result).toMatchObject({ exitCode: 1, faultyLayers: ["capability"], faults: ["workers"], bills: [] });
  });

  it("runs a free job on `up`, and from another folder skips what it cannot know", async ({ onTestFinished }) => {
    const [home, elsewhere] = [new Deployment(), new Deployment()];
    onTestFinished(async () => void (await Promise.all([home.stop("SIGTERM"), elsewhere.stop()])));
    const { url } = await home.up();
    const [near, far] = await Promise.all([
      run(home.folder, {}, []),
      run(elsewhere.folder, { ONETAKE_URL: url, ONETAKE_ADMIN_KEY: ADMIN_KEY }, []),
    ]);
    expect(near.stdout).toMatch(/^ok +receipt .*\n\nNo fault was found\.$/m);
    expect(near.stdout).not.toContain("skipped");
    expect(far.stdout).toMatch(/^skipped +capability +catalogue +This folder does not describe/);
    expect(far.stdout).toMatch(/^Broken: tools\.$/m);
  });
});
