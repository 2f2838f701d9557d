import { createRedis, Meters } from "@onetake/redis";
import { startRedis } from "@onetake/testing/redis";
import { pino } from "pino";
import { afterAll, expect, it } from "vitest";
import { Ledger } from "../src/ledger.ts";
import { cancel } from "../src/rules/decisions.ts";

const server = await startRedis();
const redis = createRedis(server.url, "wait");
await redis.connect();
afterAll(() => {
  redis.disconnect();
  return server.stop();
});

const order = { medium: "tts", provider: "studio", voice: "v", voiceVersion: "v", text: "Hi", format: "wav" };

function setUp(add) {
  const clock = { now: Date.now() };
  const withdrawn = [];
  const scheduler = { add, withdraw: async (steps) => void withdrawn.push(...steps) };
  const ledger = new Ledger(redis, {
    scheduler,
    meters: new Meters(redis),
    timeZone: "UTC",
    now: () => clock.now,
    log: pino({ level: "silent" }),
  });
  async function admit(more = {}) {
    const job = {
      tenant: "t",
      requestId: crypto.randomUUID(),
      kind: "speech",
      input: {},
      calls: [{ order, units: 1, unitPrice: 1 }],
    };
    const admitted = await ledger.jobs.admit({ ...job, ...more }, { keyId: "key", day: "2026-12-30", budgets: [] });
    await ledger.handOff.flush();
    return admitted.job;
  }
  async function dueLater() {
    clock.now += 2_000;
    return (await ledger.dueSteps.lease(10)).map(({ jobId }) => jobId);
  }
  return { ledger, admit, dueLater, withdrawn };
}

it("forgets a step that the scheduler has, and tells it when the call is dropped", async () => {
  const { ledger, admit, dueLater, withdrawn } = setUp(async () => true);
  const { id } = await admit();
  expect(await dueLater()).toEqual([]);
  await ledger.jobs.change(id, "all", (edit) => cancel(edit, "admin"));
  expect(withdrawn).toMatchObject([{ jobId: id, call: 0 }]);
});

it("hands off nothing of a job whose plan asks for approval", async () => {
  const steps = [];
  const { admit } = setUp(async (added) => void steps.push(...added));
  expect([(await admit({ needsApproval: true })).stage, steps]).toEqual(["awaiting_approval", []]);
});

it("keeps a step for the sweeper when the scheduler fails", async () => {
  const { admit, dueLater } = setUp(() => Promise.reject(new Error("Connection is closed.")));
  const { id } = await admit();
  expect(await dueLater()).toEqual([id]);
});
