import { Onetake, OnetakeError } from "@onetake/client";
import { cataloguesDiffer, Diagnosis, formatBytes, type Room } from "@onetake/contracts";
import { asRefusal } from "../remote/connect.ts";
import { count } from "../remote/format.ts";
import { type Check, outcomes } from "./check.ts";
import type { Target } from "./target.ts";

const SERVICE = outcomes("capability", "service");
const REDIS = outcomes("capability", "redis");
const STORAGE = outcomes("capability", "storage");
const ROOM = outcomes("capability", "room");
const CATALOGUES = outcomes("capability", "catalogues in use");
const WORKERS = outcomes("capability", "workers");
const WEBHOOKS = outcomes("receipt", "webhooks");

/** Whether the service answers, and then what it sees of itself. */
export async function checkService(target: Target, digestHere?: string): Promise<[service: Check, ...others: Check[]]> {
  const { url, adminKey, callerKey } = target;
  const alone = (service: Check, reason = "Waits for the service."): [Check, ...Check[]] => [
    service,
    ...[REDIS, STORAGE, ROOM, WORKERS, CATALOGUES, WEBHOOKS].map(({ skipped }) => skipped(reason)),
  ];
  if (!url) return alone(SERVICE.fault("It has not been started here. Run `onetake up`, or set ONETAKE_URL."));
  const key = adminKey ?? callerKey;
  if (!key) return alone(SERVICE.skipped("There is no key to ask with."));

  const client = new Onetake({ url, key, retries: 1 });
  const answer = await client.request("GET", "/v1/diagnosis", Diagnosis).catch(asRefusal);
  const reached = SERVICE.ok(`It answers at ${url}.`);
  if (answer instanceof OnetakeError) {
    if (answer.problem?.status !== 401)
      return alone(
        SERVICE.fault(`${answer.message} See that Onetake and its Redis are running, or check ONETAKE_URL.`),
      );
    // A wrong caller key is for the tools layer to report.
    const service = adminKey ? SERVICE.fault("It refused the admin key. Check ONETAKE_ADMIN_KEY.") : reached;
    return alone(service, "Needs a key that the service accepts.");
  }
  return [
    reached,
    checkRedis(answer, target),
    checkStorage(answer),
    checkRoom(answer),
    checkWorkers(answer),
    checkCatalogues(answer, digestHere),
    checkWebhooks(answer, adminKey ? " --admin" : ""),
  ];
}

function checkRedis({ redis, hasPrices }: Diagnosis, { environment, isDescribedHere }: Target): Check {
  const { majorVersion, evictionPolicy, isAppendOnly, fsync } = redis;
  if (redis.isFull) return REDIS.fault("It is full, and takes no new job. Raise its maxmemory, or delete jobs.");
  if (evictionPolicy && evictionPolicy !== "noeviction") {
    return REDIS.fault(`It may evict jobs: its maxmemory-policy is ${evictionPolicy}. Set that to noeviction.`);
  }
  const mustPersist = hasPrices && !(isDescribedHere && environment.ONETAKE_REDIS_TRUST);
  if (mustPersist && !isAppendOnly) {
    // A service described elsewhere may have been told to trust it.
    const report = isDescribedHere ? REDIS.fault : REDIS.warning;
    return report("It would forget paid jobs in a restart. Set appendonly to yes and appendfsync to always.");
  }
  if (mustPersist && fsync && fsync !== "always") {
    return REDIS.warning("A power cut could lose its last writes and pay twice. Set appendfsync to always.");
  }
  return REDIS.ok(`Version ${majorVersion}, with settings that suit the catalogue.`);
}

function checkStorage({ storageFault }: Diagnosis): Check {
  if (!storageFault) return STORAGE.ok("A file was written and read back.");
  return STORAGE.fault(`${storageFault} Check its free space, and that the service may write to it.`);
}

function checkRoom({ room: { redis, disk } }: Diagnosis): Check {
  const describe = (name: string, room: Room | null): string[] =>
    room ? [`${name} holds ${formatBytes(room.usedBytes)} of ${formatBytes(room.limitBytes)}.`] : [];
  const facts = [...describe("Redis", redis), ...describe("The disk", disk)].join(" ");
  const remedies = [
    redis?.isLow && "Redis is filling up: set retention.jobsDays in the catalogue, or give it more memory.",
    disk?.isLow && "The disk is filling up: set retention.filesDays in the catalogue, prune jobs, or add space.",
  ].filter(Boolean);
  if (remedies.length > 0) return ROOM.warning(`${facts} ${remedies.join(" ")}`);
  return facts ? ROOM.ok(facts) : ROOM.skipped("Neither this Redis nor a bucket tells how much it can hold.");
}

function checkWorkers({ queues, missingProviders }: Diagnosis): Check {
  if (missingProviders.length > 0) {
    const waits = missingProviders.map(({ name, backlog }) => `${name} (${backlog})`).join(", ");
    return WORKERS.fault(
      `Calls wait for providers that the catalogue lacks: ${waits}. Put each back, or list it under another's formerNames.`,
    );
  }
  if (queues.some(({ workers }) => workers === null)) return WORKERS.skipped("This Redis does not list its clients.");
  const idle = queues.filter(({ workers }) => workers === 0).map(({ name }) => name);
  if (idle.length === 0) return WORKERS.ok(`Each of the ${queues.length} queues has a worker.`);
  return WORKERS.fault(
    `None takes ${idle.join(", ")}. Start \`onetake worker\`, or \`onetake sender\` beside a worker with --no-sender, with this service's catalogue and REDIS_URL.`,
  );
}

function checkCatalogues({ processes }: Diagnosis, digestHere?: string): Check {
  if (cataloguesDiffer(processes)) {
    const each = processes.map(({ role, catalogue }) => `${role} ${catalogue}`).join(", ");
    return CATALOGUES.fault(
      `The processes have different catalogues: ${each}. Give them the same file, and run \`onetake reload\`.`,
    );
  }
  if (digestHere && processes.some(({ catalogue }) => catalogue !== digestHere))
    return CATALOGUES.warning("The file here has changed since the service read it. Run `onetake reload`.");
  return CATALOGUES.ok("Every process has the same one.");
}

function checkWebhooks({ failedWebhooks }: Diagnosis, option: string): Check {
  if (failedWebhooks === 0) return WEBHOOKS.ok("No event is undelivered.");
  return WEBHOOKS.warning(
    `The receiver has not taken the events of ${count(failedWebhooks, "job")}. \`onetake jobs list --webhook failed${option}\` lists them, and \`onetake jobs redeliver${option}\` sends them again.`,
  );
}
