import { startRedisProcess } from "@onetake/testing/redis";
import { startSimulator } from "../simulator/index.ts";
import { type Account, catalogueOf } from "./catalogue.ts";
import { newCaller } from "./http.ts";
import { Deployment } from "./processes.ts";

type Simulator = Awaited<ReturnType<typeof startSimulator>>;

/** An API and a worker as real processes, on a Redis that can be killed, calling the simulator. */
export async function startCluster<Accounts extends Record<string, Account>>(
  onTestFinished: (cleanUp: () => Promise<void>) => void,
  open: (simulator: Simulator) => Accounts,
  settings: object = {},
) {
  const [redis, simulator] = await Promise.all([startRedisProcess(), startSimulator()]);
  const accounts = open(simulator);
  const { catalogue, variables } = catalogueOf(
    Object.fromEntries(Object.entries(accounts).map(([name, account]) => [name, [account, settings]])),
  );
  const deployment = new Deployment({ REDIS_URL: redis.url, ...variables }, catalogue);
  onTestFinished(async () => void (await Promise.all([deployment.stop(), redis.stop(), simulator.stop()])));
  const [api, worker] = await Promise.all([deployment.api(), deployment.worker()]);
  return { accounts, redis, deployment, api, worker, caller: await newCaller(api.url) };
}
