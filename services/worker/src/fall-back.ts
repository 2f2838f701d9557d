/** Moves a job whose provider is known to be in trouble. A failure of the job's own call moves it through the ledger's rules. */
import { type Call, fallBack, FALLBACK_CAUSES, hasFallbackFor, type Job, type Snapshot } from "@onetake/ledger";
import { circuitOf } from "@onetake/queue";
import type { WorkerContext } from "./context.ts";
import { type Gate, readGate } from "./lane-gate.ts";

/** Why a gate keeps calls of this voice or model back, if that is a reason to fall back. */
function troubleAt({ isProviderOff, crowded, breaker }: Gate, target: string): string | undefined {
  if (isProviderOff) return "is switched off";
  const circuit = circuitOf(breaker, target);
  const reason = crowded.has(target) ? "late_replies" : circuit?.open && circuit.code;
  return reason && FALLBACK_CAUSES[reason];
}

async function isFallbackWell(context: WorkerContext, { fallback }: Job): Promise<boolean> {
  for (const { target, ...lane } of fallback?.targets ?? []) {
    const provider = context.catalogue.providerNamed(lane.provider);
    if (!provider || troubleAt(await readGate(context, provider, { ...lane, provider: provider.name }), target))
      return false;
  }
  return true;
}

/** Trouble with any voice that the job would leave counts, since buying another voice's line would keep it from moving. */
async function findTrouble(
  context: WorkerContext,
  { fallback }: Job,
  { order }: Call,
  gate: Gate,
): Promise<string | undefined> {
  for (const { target, ...lane } of fallback?.leaves ?? []) {
    const provider = context.catalogue.providerNamed(lane.provider);
    if (!provider) continue;
    const own =
      lane.provider === order.provider ? gate : await readGate(context, provider, { ...lane, provider: provider.name });
    const trouble = troubleAt(own, target);
    if (trouble) return `${lane.provider} ${trouble}`;
  }
}

/** Gives whether the job has moved, or is to move once its calls that are out have failed. */
export async function fallBackIfBlocked(context: WorkerContext, job: Job, call: Call, gate: Gate): Promise<boolean> {
  if (job.fallback?.dueTo) return true;
  const trouble = await findTrouble(context, job, call, gate);
  if (!trouble || !(await isFallbackWell(context, job))) return false;
  await context.ledger.jobs.change(job.id, "all", (edit) => fallBack(edit, trouble));
  return true;
}

/** A job's calls are parked if its fallback was in trouble too. It moves once that is over. */
export async function fallBackIfParked(context: WorkerContext, { job, calls }: Snapshot): Promise<boolean> {
  const parked =
    job.fallback && [...calls.values()].find(({ isParked, order }) => isParked && hasFallbackFor(job, order));
  const provider = parked && context.catalogue.providers.get(parked.order.provider);
  return Boolean(
    parked &&
    provider &&
    !job.fallback?.dueTo &&
    (await fallBackIfBlocked(context, job, parked, await readGate(context, provider, parked.order))),
  );
}
