/** One service as real processes, on a new Redis that syncs every write, calling the simulator. */
import { readFileSync } from "node:fs";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { startRedisProcess } from "@onetake/testing/redis";
import { until } from "@onetake/testing/until";
import { Queue } from "bullmq";
import { Redis } from "ioredis";
import { type AccountOptions, startSimulator } from "../simulator/index.ts";
import { type Process, startProcess } from "../support/processes.ts";
import { type Install, installOnetake, type Limits } from "../support/programs.ts";
import { Caller } from "./caller.ts";

const PATIENCE_MS = 120_000;

export const onetake = installOnetake("tts");

export interface Setting {
  install?: Install;
  workers?: number;
  limits?: Partial<Limits>;
  provider?: AccountOptions;
}

export type Stage = Awaited<ReturnType<typeof build>>;

function kill(started: Process) {
  started.signal("SIGKILL");
  started.signalSender("SIGKILL");
}

/** Linux counts it in hundredths of a second. */
function cpuMsOf(pid: number) {
  const fields = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ")[1].split(" ");
  return 10 * (Number(fields[11]) + Number(fields[12]));
}

/** Processes run in groups of their own, so Ctrl-C would leave them behind. */
const running = new Set<Process>();
process.on("exit", () => running.forEach(kill));

async function build({ install = onetake, workers = 1, limits, provider }: Setting, cleanUps: (() => unknown)[]) {
  const folder = await mkdtemp(join(tmpdir(), "onetake-bench-"));
  cleanUps.unshift(() => rm(folder, { recursive: true, force: true }));
  const [server, simulator] = await Promise.all([startRedisProcess(), startSimulator()]);
  const redis = new Redis(server.url);
  cleanUps.unshift(() => redis.disconnect(), server.stop, simulator.stop);
  // Where a measure sets no length for its audio, a line's file is about 22 kB.
  const account = simulator.account("openai", provider?.secondsPerChar ? provider : { sampleRate: 3_000, ...provider });
  const installed = await install({
    account,
    limits: { concurrency: 32, timeoutSeconds: 120, ...limits },
    redisUrl: server.url,
    folder,
  });

  async function start(args: string[], readyLine: RegExp) {
    // Such as --cpu-prof, which leaves each process's profile in the folder that it names.
    const flags = process.env.BENCH_NODE_FLAGS?.split(" ") ?? [];
    const started = startProcess([...flags, ...args], folder, installed.env);
    running.add(started);
    cleanUps.unshift(async () => {
      await started.stop(flags.length > 0 ? "SIGTERM" : "SIGKILL");
      kill(started);
      running.delete(started);
    });
    return { ...started, match: await started.printed(readyLine) };
  }
  const startWorker = () => start(installed.worker, /worker is ready/);
  const [api, ...started] = await Promise.all([
    start(installed.api, /"url":"([^"]+)","msg":"api is ready"/),
    ...Array.from({ length: workers }, startWorker),
  ]);
  const url = api.match[1];
  async function newCaller() {
    const caller = new Caller(url, await installed.newKey(url), installed.request);
    cleanUps.unshift(() => caller.close());
    return caller;
  }
  const queue = new Queue(installed.queue, { connection: redis, skipMetasUpdate: true });
  const areSigned = async () => (await redis.hlen("onetake:signatures")) === (await redis.zcard("onetake:index:all"));
  const packed = () => soon(async () => (await redis.exists("onetake:to-pack")) === 0 && areSigned());
  const pids = {
    api: [api.pid],
    worker: started.flatMap((each) => [each.pid, each.senderPid() ?? []].flat()),
    redis: [server.pid],
  };
  /** The processor time that the API, the workers with their senders, and Redis have had so far, in milliseconds. */
  const cpuMs = () => Object.values(pids).map((each) => each.reduce((sum, pid) => sum + cpuMsOf(pid), 0));
  return { account, redis, queue, packed, cpuMs, workers: started, newCaller, caller: await newCaller() };
}

export async function onStage<T>(setting: Setting, play: (stage: Stage) => Promise<T>) {
  const cleanUps: (() => unknown)[] = [];
  try {
    return await play(await build(setting, cleanUps));
  } finally {
    for (const cleanUp of cleanUps) await cleanUp();
  }
}

export const soon = <T>(look: () => T | Promise<T>) => until(AbortSignal.timeout(PATIENCE_MS), look);
