import { Diagnosis } from "@onetake/contracts";
import { queueNames } from "@onetake/queue";
import { type Storage, StorageError, tryOut } from "@onetake/storage";
import { route } from "../../http/route.ts";
import { tenantSeenBy } from "../../operations/accounts/tenants.ts";
import { roomOf } from "../../operations/reports/room.ts";
import { listProcesses } from "./catalogue.ts";

async function storageFault(storage: Storage): Promise<string | null> {
  try {
    await tryOut(storage);
    return null;
  } catch (error) {
    if (error instanceof StorageError) return error.message;
    throw error;
  }
}

export const diagnosisRoute = route({
  id: "get_diagnosis",
  method: "get",
  path: "/v1/diagnosis",
  tag: "Account",
  summary: "Check Redis's settings, the storage, their room and the workers",
  access: "either",
  responses: { 200: ["What was found, good or bad", Diagnosis] },
  async handle({ context, principal }): Promise<Diagnosis> {
    const { catalogue, ledger, redisHealth, queues, storage } = context;
    const { majorVersion, evictionPolicy, isAppendOnly, fsync } = await redisHealth.durability();
    const tenant = tenantSeenBy(principal);
    const names = queueNames(catalogue);
    return {
      hasPrices: catalogue.hasPrices,
      redis: { majorVersion, evictionPolicy, isAppendOnly, fsync, isFull: await redisHealth.isFull() },
      room: await roomOf(context),
      missingProviders: await ledger.parked.missingProviders(catalogue.providers),
      processes: (await listProcesses(context)).processes.map(({ role, catalogue }) => ({ role, catalogue })),
      failedWebhooks: (await ledger.jobs.countAndOldest({ tenant, webhook: "failed" })).count,
      storageFault: await storageFault(storage),
      queues: await Promise.all(
        names.map(async (name) => ({ name, workers: (await queues.countWorkers(name)) ?? null })),
      ),
    };
  },
});
