/** This process's part in a reload. All processes check their files first, and only if all can use them do they change. */
import { hostname } from "node:os";
import type { ProcessQuestion } from "@onetake/contracts";
import { SetupError } from "@onetake/input";
import { checkCurrency, checkRedis } from "./redis-checks.ts";
import { readSettings, requireProviderKeys, type Settings } from "./settings.ts";
import type { Stores } from "./stores.ts";
import type { Wiring } from "./wiring.ts";

/** Throws a SetupError if the files, as they now are, would not have let this process start. */
async function check(wiring: Wiring, { redisHealth, ledger }: Stores): Promise<Settings> {
  const { catalogue, environment, role, log } = wiring;
  const next = readSettings(catalogue);
  if (wiring.sources.file && !next.sources.file)
    throw new SetupError(`${wiring.sources.file.path} is no longer there.`);
  if (next.catalogue.currency !== catalogue.currency) await checkCurrency(ledger, next.catalogue);
  for (const key of ["currency", "timeZone"] as const)
    if (next.catalogue[key] !== catalogue[key])
      throw new SetupError(`A change of ${key} needs a restart of every process.`);
  if (role !== "api") requireProviderKeys(next.catalogue);
  checkRedis(await redisHealth.durability(), { ...next, environment }, log);
  return next;
}

/** Throws a SetupError if this process has missed a reload, and cannot use the files as they now are. */
export async function answerReloads(wiring: Wiring, stores: Stores): Promise<void> {
  const { catalogue, role, sources, log } = wiring;
  const { rollCall } = stores;
  let checked: { reload: string; next: Settings } | undefined;

  async function apply(reload: string): Promise<void> {
    const next = checked?.reload === reload ? checked.next : await check(wiring, stores);
    Object.assign(sources, next.sources, { reload });
    await catalogue.replaceWith(next.catalogue);
    log.info({ catalogue: catalogue.digest }, "catalogue reloaded");
  }

  async function act(question: ProcessQuestion): Promise<void> {
    if (question.action === "check") checked = { reload: question.reload, next: await check(wiring, stores) };
    if (question.action === "apply") await apply(question.reload);
  }

  /** A process hears of no reload while it starts, or has lost Redis. */
  async function catchUp(): Promise<void> {
    const reload = await rollCall.lastReload();
    if (reload && reload !== sources.reload) await apply(reload);
  }

  await rollCall.answerWith(async (question) => {
    const fault = await act(question).then(
      () => undefined,
      (error: Error) => error.message,
    );
    return { role, host: hostname(), pid: process.pid, catalogue: catalogue.digest, fault };
  });
  rollCall.onReturn(() => catchUp().catch((err: unknown) => log.error({ err }, "a reload was missed; reload again")));
  await catchUp();
}
