import { extname } from "node:path";
import { type Order, type PricedOrder, Problem } from "@onetake/contracts";
import { type Call, fileStem, type NewJob, type PlannedCall, type Snapshot } from "@onetake/ledger";
import type { Storage } from "@onetake/storage";
import pMap from "p-map";
import type { ApiContext } from "../context.ts";
import { FILES_AT_ONCE } from "../job-files.ts";
import { canonicalJson } from "./fingerprint.ts";

export const loadBases = (context: ApiContext, tenant: string, basedOn: string | string[]): Promise<Snapshot[]> =>
  Promise.all([basedOn].flat().map((id) => loadBase(context, tenant, id)));

async function loadBase({ ledger }: ApiContext, tenant: string, id: string): Promise<Snapshot> {
  const base = await ledger.jobs.load(id, "all");
  if (base?.job.tenant !== tenant) throw Problem.ofField("basedOn", "names no job of yours", "not_found");
  if (base.job.deletedAt)
    throw Problem.ofField("basedOn", "names a job that was deleted; leave it out to buy everything anew", "not_found");
  return base;
}

export const finishedCalls = (base: Snapshot): Call[] =>
  [...base.calls.values()].filter(({ state }) => state === "done").sort((a, b) => a.index - b.index);

/** Equal for orders that would give the same sound or picture. Converting between formats is free. */
export const reuseKeyOf = (order: Order): string => canonicalJson({ ...order, format: undefined });

/** Gives each order the files of an equal, finished call, if there is one and its turn is not to be retaken. */
export function reuse(orders: PricedOrder[], bases: Snapshot[], retake: number[]): PlannedCall[] {
  if (bases.length === 0) return orders;
  const takes = new Map<string, Call[]>();
  for (const base of bases.toReversed()) {
    const own = new Map<string, Call[]>();
    for (const call of finishedCalls(base)) {
      const key = reuseKeyOf(call.order);
      own.set(key, [...(own.get(key) ?? []), call]);
    }
    for (const [key, calls] of own) takes.set(key, calls);
  }
  return orders.map((order) => {
    // A line that occurs several times keeps each of its takes, in order. The last serves any further occurrence.
    const equals = takes.get(reuseKeyOf(order.order)) ?? [];
    const earlier = equals.length > 1 ? equals.shift() : equals[0];
    return order.turn !== undefined && retake.includes(order.turn) ? order : { ...order, files: earlier?.files };
  });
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
