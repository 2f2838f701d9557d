import { extname } from "node:path";
import { type PlannedCall, type PricedOrder, Problem } from "@onetake/contracts";
import { reuseKeyOf } from "@onetake/kinds";
import { type Call, fileStem, hasLostPieces, type Job, type NewJob, type Snapshot } from "@onetake/ledger";
import { FILES_AT_ONCE, type Storage } from "@onetake/storage";
import pMap from "p-map";
import type { ApiContext } from "../context.ts";

export const loadBases = (context: ApiContext, tenant: string, basedOn: string | string[]): Promise<Snapshot[]> =>
  Promise.all([basedOn].flat().map((id) => loadBase(context, tenant, id)));

async function loadBase({ ledger, catalogue }: ApiContext, tenant: string, id: string): Promise<Snapshot> {
  const base = await ledger.jobs.load(id, "all");
  if (base?.job.tenant !== tenant)
    throw Problem.ofField("basedOn", "names no job of yours, or one that has expired", "not_found");
  if (base.job.deletedAt)
    throw Problem.ofField("basedOn", "names a job that was deleted; leave it out to buy everything anew", "not_found");
  const renamed = (call: Call): Call => ({
    ...call,
    order: { ...call.order, provider: catalogue.presentName(call.order.provider) },
  });
  const kept = hasLostPieces(base.job) ? [] : [...base.calls];
  return { ...base, calls: new Map(kept.map(([index, call]) => [index, renamed(call)])) };
}

export function expiredAmong(bases: Snapshot[]): string[] | undefined {
  const ids = bases.flatMap(({ job }) => (hasLostPieces(job) ? job.id : []));
  return ids.length > 0 ? ids : undefined;
}

const OPEN_STATES: readonly Call["state"][] = ["unsent", "sending", "accepted", "uncertain"];

const isOpen = ({ state }: Call): boolean => OPEN_STATES.includes(state);

/** The calls that have a result, or may yet get one. */
export const liveCalls = (base: Snapshot): Call[] =>
  [...base.calls.values()].filter((call) => call.state === "done" || isOpen(call)).sort((a, b) => a.index - b.index);

/**
 * Gives each order the files of an equal, finished call, if there is one and its turn is not to be retaken. Throws if
 * the only equal call is still open, since the two jobs would then each buy it.
 */
export function reuse(orders: PricedOrder[], bases: Snapshot[], retake: number[]): PlannedCall[] {
  if (bases.length === 0) return orders;
  const takes = new Map<string, Call[]>();
  const open = new Map<string, Job>();
  for (const base of bases.toReversed()) {
    const own = new Map<string, Call[]>();
    for (const call of liveCalls(base)) {
      const key = reuseKeyOf(call.order);
      if (isOpen(call)) open.set(key, base.job);
      else own.set(key, [...(own.get(key) ?? []), call]);
    }
    for (const [key, calls] of own) takes.set(key, calls);
  }
  return orders.map((order) => {
    const key = reuseKeyOf(order.order);
    // A line that occurs several times keeps each of its takes, in order. The last serves any further occurrence.
    const equals = takes.get(key) ?? [];
    const earlier = equals.length > 1 ? equals.shift() : equals[0];
    if (order.turn !== undefined && retake.includes(order.turn)) return order;
    const buyer = !earlier && open.get(key);
    if (buyer) throw stillOpen(buyer, order);
    return { ...order, files: earlier?.files };
  });
}

function stillOpen({ id, status }: Job, { turn }: PricedOrder): Problem {
  const remedy = status === "Uncertain" ? "Wait for it to settle, or recover it" : "Wait for it to end, or cancel it";
  const message = `names ${id}, which is ${status} and may yet pay for ${turn ? `turn ${turn}` : "the same work"}. ${remedy}, and send this again`;
  return Problem.ofField("basedOn", message, "wrong_state");
}

/** Gives the job its own copy of each reused file, so that deleting either job leaves the other whole. */
export async function copyReusedFiles(storage: Storage, job: NewJob): Promise<NewJob> {
  const copyFiles = async (call: PlannedCall, index: number): Promise<PlannedCall> => {
    const copies = call.files?.map(async (file, at) => {
      const name = fileStem(job, index, "reused", at) + extname(file.name);
      await storage.copy(file.name, name);
      return { ...file, name };
    });
    return { ...call, files: copies && (await Promise.all(copies)) };
  };
  // Every copy ends before a fault is thrown, so that whoever cleans up finds them all.
  const calls = await pMap(job.calls, copyFiles, { concurrency: FILES_AT_ONCE, stopOnError: false }).catch(
    ({ errors }: AggregateError) => {
      throw errors[0];
    },
  );
  return { ...job, calls };
}
