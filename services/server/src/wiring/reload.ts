/** This process's part in a reload. All processes check their files first, and only if all can use them do they change. */
import { hostname } from "node:os";
import { SetupError } from "@onetake/config";
import type { ProcessQuestion } from "@onetake/contracts";
import { checkRedis } from "./redis-checks.ts";
import { readSettings, requireProviderKeys, type Settings } from "./settings.ts";
import type { Wiring } from "./state.ts";
import type { Stores } from "./stores.ts";

/** Throws a SetupError if the files, as they now are, would not have let this process start. */
async function check(wiring: Wiring, { redisHealth }: Stores): Promise<Settings> {
  const { catalogue, environment, role, log } = wiring;
  const next = readSettings(catalogue);
  if (wiring.sources.file && !next.sources.file)
    throw new SetupError(`${wiring.sources.file.path} is no longer there.`);
  for (const key of ["currency", "timeZone"] as const)
    if (next.catalogue[key] !== catalogue[key])
      throw new SetupError(`A change of ${key} needs a restart of every process.`);
  if (role !== "api") requireProviderKeys(next.catalogue);
  checkRedis(await redisHealth.durability(), { ...next, environment }, log);
  return next;
}

export function answerReloads(wiring: Wiring, stores: Stores): Promise<void> {
  const { catalogue, role, sources, log } = wiring;
  let checked: { reload: string; next: Settings } | undefined;

  async function act(question: ProcessQuestion): Promise<void> {
    if (question.action === "check") checked = { reload: question.reload, next: await check(wiring, stores) };
    // A process that has started since the check has read the file already, and a later reload will apply its own.
    if (question.action !== "apply" || checked?.reload !== question.reload) return;
    const { next } = checked;
    Object.assign(sources, next.sources);
    await catalogue.replaceWith(next.catalogue);
    log.info({ catalogue: catalogue.digest }, "catalogue reloaded");
  }

  return stores.rollCall.answerWith(async (question) => {
    const fault = await act(question).then(
      () => undefined,
      (error: Error) => error.message,
    );
    return { role, host: hostname(), pid: process.pid, catalogue: catalogue.digest, fault };
  });
}
