import { randomInt, randomUUID } from "node:crypto";
import { type Micros, type PlannedCall, priceOf } from "@onetake/contracts";
import { monotonicFactory } from "ulid";
import type { Account, Call, Job, JobInput, Snapshot } from "../records.ts";

/** `randomInt` draws on a pool. The library's own source asks the system for each character. */
const nextUlid = monotonicFactory(() => randomInt(32) / 32);

/** Random, so that a script which ioredis sends twice can tell its own commit from another's. */
export const newVersion = (): string => randomUUID().slice(-12);

export type NewJob = Pick<
  Job,
  | "tenant"
  | "needsReview"
  | "requestId"
  | "kind"
  | "fingerprint"
  | "secret"
  | "defaults"
  | "isBatch"
  | "recipe"
  | "needsApproval"
  | "format"
  | "alwaysAssemble"
  | "currency"
  | "metadata"
  | "webhook"
> & { input: JobInput; calls: PlannedCall[] };

const estimateFor = (calls: PlannedCall[]): Micros =>
  calls.reduce((sum, { units, unitPrice, files }) => sum + (files ? 0 : priceOf(units, unitPrice)), 0);

/** Each field is named, because spreading objects of many shapes would be the dearest part of admission. */
export function firstSnapshot(newJob: NewJob, account: Account, now: number): Snapshot {
  const calls = newJob.calls.map(
    ({ order, units, unitPrice, turn, role, tempo, written, hasDelivery, files }, index): Call => ({
      index,
      state: files ? "done" : "unsent",
      order,
      units,
      unitPrice,
      turn,
      role,
      tempo,
      written,
      hasDelivery,
      files,
      ticket: 0,
      take: 1,
      attempts: 0,
    }),
  );
  const unsent = calls.filter(({ files }) => !files);
  const estimated = estimateFor(calls);
  const job: Job = {
    id: `job_${nextUlid(now)}`,
    tenant: newJob.tenant,
    requestId: newJob.requestId,
    kind: newJob.kind,
    fingerprint: newJob.fingerprint,
    secret: newJob.secret,
    defaults: newJob.defaults,
    isBatch: newJob.isBatch,
    recipe: newJob.recipe,
    needsApproval: newJob.needsApproval,
    format: newJob.format,
    alwaysAssemble: newJob.alwaysAssemble,
    needsReview: newJob.needsReview,
    currency: newJob.currency,
    metadata: newJob.metadata,
    webhook: newJob.webhook,

    revision: 0,
    status: "Pending",
    stage: "queued",
    providers: [...new Set(calls.map(({ order }) => order.provider))],
    callCount: calls.length,
    inputBytes: Buffer.byteLength(JSON.stringify(newJob.input)),
    tally: { unsent: unsent.length || undefined, done: calls.length - unsent.length || undefined },
    estimated,
    reserved: estimated,
    account,
    charged: 0,
    createdAt: now,
  };
  return { version: "", job, calls: new Map(calls.entries()), deliveries: [] };
}
