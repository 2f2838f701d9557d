import { randomBytes } from "node:crypto";
import { type Micros, type PricedOrder, priceOf } from "@onetake/contracts";
import { monotonicFactory } from "ulid";
import type { Call, Job, JobInput, Snapshot } from "../records.ts";

const nextUlid = monotonicFactory();

export type NewJob = Pick<
  Job,
  | "tenant"
  | "keyId"
  | "requestId"
  | "kind"
  | "fingerprint"
  | "defaults"
  | "format"
  | "alwaysAssemble"
  | "currency"
  | "metadata"
  | "webhook"
> & { input: JobInput; orders: PricedOrder[] };

export const estimateFor = (orders: PricedOrder[]): Micros =>
  orders.reduce((sum, { units, unitPrice }) => sum + priceOf(units, unitPrice), 0);

export function firstSnapshot({ orders, input, ...facts }: NewJob, now: number): Omit<Snapshot, "version"> {
  const calls = orders.map((order, index): Call => ({
    ...order,
    index,
    state: "unsent",
    ticket: 0,
    take: 1,
    attempts: 0,
  }));
  const job: Job = {
    id: `job_${nextUlid(now)}`,
    ...facts,
    secret: randomBytes(16).toString("base64url"),
    revision: 1,
    status: "Pending",
    stage: "queued",
    providers: [...new Set(orders.map(({ order }) => order.provider))],
    callCount: calls.length,
    tally: { unsent: calls.length },
    estimated: estimateFor(orders),
    charged: 0,
    createdAt: now,
  };
  return { job, calls: new Map(calls.entries()), deliveries: [] };
}
