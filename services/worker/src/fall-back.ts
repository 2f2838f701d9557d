/** Moves a job whose provider is known to be in trouble. A failure of the job's own call moves it through the ledger's rules. */
import { targetOf } from "@onetake/contracts";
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

/** Gives whether the job has moved, or is to move once its calls that are out have failed. */
export async function fallBackIfBlocked(
  context: WorkerContext,
  job: Job,
  { order }: Call,
  gate: Gate,
): Promise<boolean> {
  if (job.fallback?.dueTo) return true;
  const trouble = hasFallbackFor(job, order) && troubleAt(gate, targetOf(order));
  if (!trouble || !(await isFallbackWell(context, job))) return false;
  await context.ledger.jobs.change(job.id, "all", (edit) => fallBack(edit, `${order.provider} ${trouble}`));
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
