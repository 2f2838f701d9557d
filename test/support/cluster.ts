import { join } from "node:path";
import { startRedisProcess } from "@onetake/testing/redis";
import { startSimulator } from "../simulator/index.ts";
import { type Account, catalogueOf } from "./catalogue.ts";
import { newCaller } from "./http.ts";
import { Deployment } from "./processes.ts";
import { startService } from "./service.ts";

type Simulator = Awaited<ReturnType<typeof startSimulator>>;
type OnFinished = (cleanUp: () => Promise<void>) => void;

async function prepare<Accounts extends Record<string, Account>>(
  open: (simulator: Simulator) => Accounts,
  settings: object,
) {
  const [redis, simulator] = await Promise.all([startRedisProcess(), startSimulator()]);
  const accounts = open(simulator);
  const { catalogue, variables } = catalogueOf(
    Object.fromEntries(Object.entries(accounts).map(([name, account]) => [name, [account, settings]])),
  );
  const deployment = new Deployment({ REDIS_URL: redis.url, ...variables }, catalogue);
  return { accounts, redis, simulator, deployment, catalogue, variables };
}

/** An API and a worker as real processes, on a Redis that can be killed, calling the simulator. */
export async function startCluster<Accounts extends Record<string, Account>>(
  onTestFinished: OnFinished,
  open: (simulator: Simulator) => Accounts,
  settings: object = {},
) {
  const { accounts, redis, simulator, deployment } = await prepare(open, settings);
  onTestFinished(async () => void (await Promise.all([deployment.stop(), redis.stop(), simulator.stop()])));
  const [api, worker] = await Promise.all([deployment.api(), deployment.worker()]);
  return { accounts, redis, deployment, api, worker, caller: await newCaller(api.url) };
}

/** For a test that starts the processes that it is about. Its `caller` reaches an API in the test's own process. */
export async function startEmptyCluster<Accounts extends Record<string, Account>>(
  onTestFinished: OnFinished,
  open: (simulator: Simulator) => Accounts,
  settings: object = {},
) {
  const { accounts, redis, simulator, deployment, ...offer } = await prepare(open, settings);
  const beside = { server: redis, folder: join(deployment.folder, ".onetake/files") };
  const service = await startService({ ...offer, beside, idle: true });
  onTestFinished(async () => void (await Promise.all([deployment.stop(), service.stopProcesses(), simulator.stop()])));
  return { accounts, redis, deployment, caller: await service.caller() };
}
