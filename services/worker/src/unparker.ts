/** Puts parked calls back in their queues: all that may go on, and one at a time to probe an open circuit. */
import type { CallRef } from "@onetake/contracts";
import { type ParkedGroup, unpark } from "@onetake/ledger";
import type { Provider } from "@onetake/providers";
import { type Circuit, circuitOf, failProbe, laneQueue, startProbe, tenantToProbe } from "@onetake/queue";
import pMap from "p-map";
import type { WorkerContext } from "./context.ts";
import { type Gate, readGate } from "./lane-gate.ts";

/** Each group gets this many back in a round, so that a small one does not wait for a large one. */
const CALLS_PER_GROUP = 100;
const COMMITS_AT_ONCE = 25;

/** Gives how many calls it put back, probes aside. */
export async function unparkOnce(context: WorkerContext): Promise<number> {
  const { ledger, catalogue } = context;
  const gates = new Map<string, Gate>();
  const waiting = new Map<Circuit, ParkedGroup[]>();
  let count = 0;
  for (const group of await ledger.parked.groups()) {
    const provider = catalogue.providers.get(group.provider);
    if (!provider) continue;
    const gate = gates.get(laneQueue(group)) ?? (await readGate(context, provider, group));
    gates.set(laneQueue(group), gate);
    if (gate.isSwitchedOff(group.kind) || gate.crowded.has(group.target)) continue;
    const circuit = circuitOf(gate.breaker, group.target);
    if (circuit?.open) {
      waiting.set(circuit, [...(waiting.get(circuit) ?? []), group]);
    } else {
      const calls = await ledger.parked.callsOf(group, { limit: CALLS_PER_GROUP });
      await pMap(calls, (call) => putBack(context, call), { concurrency: COMMITS_AT_ONCE });
      count += calls.length;
    }
  }
  for (const [circuit, groups] of waiting) await probe(context, circuit, groups);
  return count;
}

async function putBack({ ledger }: WorkerContext, { jobId, index }: CallRef, isProbe = false): Promise<void> {
  await ledger.jobs.change(jobId, index, (edit) => unpark(edit, index, { isProbe }));
}

async function probe(context: WorkerContext, circuit: Circuit, groups: ParkedGroup[]): Promise<void> {
  const { ledger, queues, now, catalogue, log } = context;
  const tenants = [...new Set(groups.map(({ tenant }) => tenant))];
  const tenant = tenantToProbe(circuit, tenants, now());
  if (tenant === undefined) return;
  // The probe rotates among a tenant's calls too, since the fault may be in one call's text.
  const round = Math.floor((circuit.open?.probes ?? 0) / tenants.length);
  const own = groups.filter((group) => group.tenant === tenant);
  const group = own[round % own.length] as ParkedGroup;
  const skip = Math.floor(round / own.length) % Math.max(await ledger.parked.count(group), 1);
  const [call] = await ledger.parked.callsOf(group, { skip, limit: 1 });
  if (!call) return;

  const way = await queues.lanes.changeBreaker(group, (breaker, now) => startProbe(breaker, circuit, call, now));
  if (way === "send") await putBack(context, call, true);
  // A ping may hang, and nothing else is to wait for it.
  if (way === "ping_first") {
    pingThenProbe(context, catalogue.providers.get(group.provider) as Provider, group, call).catch((error: unknown) =>
      log.warn({ reason: String(error) }, "probe failed"),
    );
  }
}

/** A free route that works does not show that generating does. One that is down saves a call its attempt. */
async function pingThenProbe(
  context: WorkerContext,
  provider: Provider,
  group: ParkedGroup,
  call: CallRef,
): Promise<void> {
  const { kind } = (await provider.ping()) ?? {};
  if (kind !== "unavailable" && kind !== "overloaded") return putBack(context, call, true);
  await context.queues.lanes.changeBreaker(group, (breaker, now) => failProbe(breaker, call, now));
}
