import { type Micros, type PricedOrder, priceOf } from "@onetake/contracts";
import { monotonicFactory } from "ulid";
import type { Account, Call, Job, JobInput, Snapshot, StoredFile } from "../records.ts";

const nextUlid = monotonicFactory();

/** A call that comes with its files is reused from another job, and costs nothing. */
export type PlannedCall = PricedOrder & { files?: StoredFile[] };

export type NewJob = Pick<
  Job,
  | "tenant"
  | "needsReview"
  | "requestId"
  | "kind"
  | "fingerprint"
  | "secret"
  | "defaults"
  | "format"
  | "alwaysAssemble"
  | "currency"
  | "metadata"
  | "webhook"
> & { input: JobInput; calls: PlannedCall[] };

const estimateFor = (calls: PlannedCall[]): Micros =>
  calls.reduce((sum, { units, unitPrice, files }) => sum + (files ? 0 : priceOf(units, unitPrice)), 0);

export function firstSnapshot(
  { calls: planned, input, ...facts }: NewJob,
  account: Account,
  now: number,
): Omit<Snapshot, "version"> {
  const calls = planned.map((call, index): Call => ({
    ...call,
    index,
    state: call.files ? "done" : "unsent",
    ticket: 0,
    take: 1,
    attempts: 0,
  }));
  const unsent = calls.filter(({ files }) => !files);
  const estimated = estimateFor(calls);
  const job: Job = {
    id: `job_${nextUlid(now)}`,
    ...facts,
    revision: 0,
    status: "Pending",
    stage: "queued",
    providers: [...new Set(calls.map(({ order }) => order.provider))],
    callCount: calls.length,
    tally: { unsent: unsent.length || undefined, done: calls.length - unsent.length || undefined },
    estimated,
    reserved: estimated,
    account,
    charged: 0,
    createdAt: now,
  };
  return { job, calls: new Map(calls.entries()), deliveries: [] };
}
