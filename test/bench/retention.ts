/** Whether Redis and the disk level off under retention. The service runs in this process, so that its clock can be moved. */
import { DAY_MS } from "@onetake/contracts";
import { until } from "@onetake/testing/until";
import { execa } from "execa";
import { startSimulator } from "../simulator/index.ts";
import { catalogueOf } from "../support/catalogue.ts";
import { startService } from "../support/service.ts";
import { type Measure, show } from "./figures.ts";

const JOBS_A_DAY = 10_000;
const DAYS = 20;
const RETENTION = { filesDays: 2, jobsDays: 5 };

const eventually = (look: () => unknown) => until(AbortSignal.timeout(600_000), look, 500);

function newRequest() {
  const requestId = crypto.randomUUID();
  return { requestId, confirmExecution: requestId, voiceId: "studio", text: "Mind the gap." };
}

export const retention: Measure = async () => {
  const simulator = await startSimulator();
  const account = simulator.account("openai");
  const service = await startService(catalogueOf({ studio: [account, { concurrency: 32 }] }, { retention: RETENTION }));
  const { redis, clock, ledger } = service;
  const caller = await service.caller({ tenant: "studio" });
  const firstRequest = newRequest();
  const first = await caller.run("speech", firstRequest);

  /** Half a day later, retention has all of the oldest day's jobs to remove, and none of the next day's. */
  async function liveThrough(day: number) {
    for (let sent = day === 1 ? 1 : 0; sent < JOBS_A_DAY; sent += 1_000) {
      const jobs = Array.from({ length: Math.min(1_000, JOBS_A_DAY - sent) }, () => ({
        kind: "speech",
        ...newRequest(),
      }));
      await caller.post("/v1/jobs/batch", { jobs });
    }
    await eventually(async () => (await ledger.jobs.countAndOldest({ status: "Pending" })).count === 0);
    clock.aheadMs += DAY_MS / 2;
    const countFiles = async () => (await execa("find", [service.folder, "-type", "f", "-printf", "."])).stdout.length;
    await eventually(
      async () =>
        !(await redis.exists("onetake:to-pack")) &&
        (await redis.zcard("onetake:index:all")) === Math.min(day, RETENTION.jobsDays) * JOBS_A_DAY &&
        (await countFiles()) === Math.min(day, RETENTION.filesDays) * JOBS_A_DAY,
    );
    const info = await redis.info("memory");
    const field = (name: string) => Number(new RegExp(`^${name}:(.+)`, "m").exec(info)![1]);
    const used = {
      redis: field("used_memory") - field("mem_clients_normal") - field("mem_aof_buffer"),
      tombstones: Number(await redis.call("MEMORY", "USAGE", "onetake:tombstones:studio", "SAMPLES", "0")),
      disk: Number.parseInt((await execa("du", ["-s", "-B1", service.folder])).stdout),
    };
    console.error(`day ${day}`, used);
    return used;
  }

  try {
    const days = [];
    for (let day = 1; day <= DAYS; day++) {
      days.push(await liveThrough(day));
      clock.aheadMs += DAY_MS / 2;
    }
    const [half, end] = [days[DAYS / 2 - 1], days[DAYS - 1]];
    const replay = await caller.run("speech", firstRequest);
    const extraBills = replay.id === first.id ? account.bills.length - DAYS * JOBS_A_DAY : NaN;
    const bytesEach = (end.redis - half.redis) / ((DAYS / 2) * JOBS_A_DAY);
    const level = (label: string, before: number, after: number) => ({
      label: `${label} after 200,000 jobs under retention, against 100,000`,
      onetake: `${show(after / 1e6)} MB (${show(after / before, 2)}x)`,
      target: "at most 1.05x",
      isMet: after / before <= 1.05,
    });
    return [
      {
        label: "Redis memory per expired job",
        onetake: `${show(bytesEach)} bytes`,
        target: "at most 250 bytes",
        isMet: bytesEach <= 250,
      },
      level("Redis, less tombstones,", half.redis - half.tombstones, end.redis - end.tombstones),
      level("The disk", half.disk, end.disk),
      {
        label: "Calls bought by a replay of the first of those jobs",
        onetake: `${extraBills}`,
        target: "0",
        isMet: extraBills === 0,
      },
    ];
  } finally {
    await service.stop().then(simulator.stop);
  }
};
