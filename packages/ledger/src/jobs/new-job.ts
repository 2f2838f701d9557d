import { randomUUID } from "node:crypto";
import { isToBuy, type Micros, type PlannedCall, type PricedOrder, priceOf, targetOf } from "@onetake/contracts";
import type { Account, Fallback, Job, JobDesign, JobHashes, JobInput, JobOrigin, Snapshot } from "../records.ts";
import { fellBackWarning } from "../rules/fallback.ts";
import { totalsOf } from "../rules/job-edit.ts";
import { newCall } from "../rules/new-call.ts";
import { newJobId } from "./job-ids.ts";

/** Random, so that a script which ioredis sends twice can tell its own commit from another's. */
export const newVersion = (): string => randomUUID().slice(-12);

export interface NewJob
  extends JobOrigin, JobHashes, JobDesign, Pick<Job, "fellBackTo" | "needsApproval" | "needsReview" | "currency"> {
  input: JobInput;
  calls: PlannedCall[];
  channel?: string;
  fallback?: Pick<Fallback, "uses" | "recipe" | "alwaysAssemble"> & { calls: PlannedCall[] };
}

const estimateFor = (calls: PlannedCall[]): Micros =>
  calls.reduce((sum, call) => sum + (isToBuy(call) ? priceOf(call.units, call.unitPrice) : 0), 0);

const targetsOf = (calls: PricedOrder[]): Map<string, Fallback["targets"][number]> =>
  new Map(
    calls.map(({ order }) => [
      `${order.provider} ${targetOf(order)}`,
      { provider: order.provider, medium: order.medium, target: targetOf(order) },
    ]),
  );

function fallbackOf({ calls, ...plan }: NonNullable<NewJob["fallback"]>, ownCalls: PlannedCall[]): Fallback {
  const targets = targetsOf(calls);
  return {
    ...plan,
    targets: [...targets.values()],
    leaves: [...targetsOf(ownCalls)].flatMap(([key, target]) => (targets.has(key) ? [] : target)),
    surplus: Math.max(0, estimateFor(calls) - estimateFor(ownCalls)),
  };
}

/** As in `newCall`, each field is named. */
export function firstSnapshot(newJob: NewJob, account: Account, now: number): Snapshot {
  const calls = newJob.calls.map(newCall);
  const totals = totalsOf(calls);
  if (newJob.channel) Object.assign(totals, { providers: [newJob.channel], callCount: 1, tally: { unsent: 1 } });
  const fallback = newJob.fallback && fallbackOf(newJob.fallback, newJob.calls);
  if (calls[0] && fallback) calls[0].fallbackCalls = newJob.fallback?.calls;
  const estimated = totals.reserved + (fallback?.surplus ?? 0);
  const job: Job = {
    id: newJobId(now),
    tenant: newJob.tenant,
    requestId: newJob.requestId,
    kind: newJob.kind,
    customer: newJob.customer,
    project: newJob.project,
    traceparent: newJob.traceparent,
    contentHash: newJob.contentHash,
    wordsHash: newJob.wordsHash,
    refusesDoubt: newJob.refusesDoubt,
    fingerprint: newJob.fingerprint,
    hashedFingerprint: newJob.hashedFingerprint,
    fallback,
    fellBackTo: newJob.fellBackTo,
    warnings: newJob.fellBackTo && [fellBackWarning(newJob.fellBackTo, "the earlier job of these words did")],
    secret: newJob.secret,
    defaults: newJob.defaults,
    isBatch: newJob.isBatch,
    recipe: newJob.recipe,
    needsApproval: newJob.needsApproval,
    format: newJob.format,
    alwaysAssemble: newJob.alwaysAssemble,
    lenders: newJob.lenders,
    needsReview: newJob.needsReview,
    currency: newJob.currency,
    metadata: newJob.metadata,
    webhook: newJob.webhook,

    revision: 0,
    status: "Pending",
    stage: "queued",
    providers: totals.providers,
    callCount: totals.callCount,
    inputBytes: Buffer.byteLength(JSON.stringify(newJob.input)),
    tally: totals.tally,
    reusedCalls: totals.reusedCalls,
    awaitingCalls: totals.awaitingCalls,
    saved: totals.saved,
    items: totals.items,
    estimated,
    reserved: estimated,
    account,
    charged: 0,
    createdAt: now,
    runAt: newJob.runAt,
    isScheduled: (newJob.runAt ?? 0) > now || undefined,
  };
  return { version: "", job, calls: new Map(calls.entries()), deliveries: [] };
}
