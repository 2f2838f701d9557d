import { factsOf, type Instant, type JobEvent, type Micros, priceOf } from "@onetake/contracts";
import type { Allowance, Cap, RuledResend } from "../money/caps.ts";
import { withItem } from "../money/items.ts";
import {
  type Call,
  type CallState,
  type Item,
  type Job,
  publicationOf,
  type Snapshot,
  type WebhookDelivery,
} from "../records.ts";

export interface SendChange {
  likeness: string;
  sentAt: Instant;
  add?: string;
  remove?: string;
}

export const estimateOf = (call: Call): Micros => priceOf(call.units, call.unitPrice);

/** Late news can bring a call back to an earlier take, and a number that may be billed is never used again. */
export const lastTakeOf = ({ take, billed = {} }: Call): number => Math.max(take, ...Object.keys(billed).map(Number));

const MAY_BE_BILLED: readonly CallState[] = ["unsent", "sending", "accepted", "uncertain"];

const reservedFor = (call: Call): Micros =>
  MAY_BE_BILLED.includes(call.state) && !call.billed?.[call.take] && !call.isUnreserved ? estimateOf(call) : 0;

const savedBy = (call: Call): Micros => (call.origin === undefined ? 0 : estimateOf(call));

/** The units that the provider has billed, for lost takes too. A free call is counted once it is done. */
function unitsBought(call: Call): number {
  const bills = Object.values(call.billed ?? {}).filter((micros) => micros > 0);
  if (bills.length === 0) return call.state === "done" && call.origin === undefined ? call.units : 0;
  return bills.reduce(
    (sum, micros) => sum + (micros === estimateOf(call) ? call.units : Math.round(micros / call.unitPrice)),
    0,
  );
}

function itemOf(call: Call): Item {
  const { order, entryId = "", origin, files } = call;
  const [units, isSpeech] = [unitsBought(call), factsOf(order).unit === "characters"];
  return {
    provider: order.provider,
    entryId,
    charged: call.billed && billedFor(call, "charged"),
    reserved: reservedFor(call),
    writtenOff: call.writtenOff && billedFor(call, "writtenOff"),
    saved: savedBy(call),
    characters: isSpeech ? units : 0,
    milliseconds: origin === undefined ? Math.round(1_000 * (files?.[0]?.duration ?? 0)) : 0,
    pictures: isSpeech ? 0 : units,
  };
}

/** What a job's record says of its calls, for calls that nothing has been done with yet. */
export function totalsOf(
  calls: Call[],
): Pick<Job, "callCount" | "tally" | "providers" | "reserved" | "saved" | "reusedCalls" | "awaitingCalls" | "items"> {
  const tally: Job["tally"] = {};
  let [reserved, saved, awaitingCalls] = [0, 0, 0];
  for (const call of calls) {
    tally[call.state] = (tally[call.state] ?? 0) + 1;
    reserved += reservedFor(call);
    saved += savedBy(call);
    if (call.awaits) awaitingCalls += 1;
  }
  return {
    callCount: calls.length,
    tally,
    providers: [...new Set(calls.map(({ order }) => order.provider))],
    reserved,
    saved: saved || undefined,
    reusedCalls: tally.done,
    awaitingCalls: awaitingCalls || undefined,
    items: calls.reduce((items: Item[], call) => withItem(items, itemOf(call)), []),
  };
}

function billedFor({ billed = {}, writtenOff = [] }: Call, part: "charged" | "writtenOff"): Micros {
  const counts = (take: string): boolean => writtenOff.includes(Number(take)) === (part === "writtenOff");
  return Object.entries(billed).reduce((sum, [take, micros]) => sum + (counts(take) ? micros : 0), 0);
}

/** A count of the calls that have something, after one call has changed. */
const recount = (count = 0, had: unknown, has: unknown): number | undefined =>
  count + Number(Boolean(has)) - Number(Boolean(had)) || undefined;

/** A change to a job that is not committed yet. Rules write to it; the store then commits all of it or none. */
export class JobEdit {
  readonly job: Job;
  readonly calls: Map<number, Call>;
  readonly changedCalls = new Set<number>();
  readonly events: JobEvent[] = [];
  readonly sendChanges: SendChange[] = [];
  deliveries: readonly WebhookDelivery[];
  /** Set by a change that sets the job going. */
  allowance?: Allowance;
  /** Set by a resend that counts against its provider's daily sum. */
  ruledResend?: RuledResend;
  /** Set by a change that may be made only while the memory, or the drafts, are as they were seen. */
  conditions?: Cap[];

  constructor(
    readonly before: Snapshot,
    readonly now: Instant,
  ) {
    // On Node 20, a copy made by spreading is many times slower to add a field to.
    this.job = Object.assign({}, before.job, { tally: Object.assign({}, before.job.tally) });
    this.calls = new Map(before.calls);
    this.deliveries = before.deliveries;
  }

  call(index: number): Call {
    const call = this.calls.get(index);
    if (!call) throw new Error(`Call ${index} of ${this.job.id} was not loaded`);
    return call;
  }

  count(...states: CallState[]): number {
    return states.reduce((sum, state) => sum + (this.job.tally[state] ?? 0), 0);
  }

  callsIn(...states: CallState[]): Call[] {
    const found = [...this.calls.values()].filter((call) => states.includes(call.state));
    if (found.length !== this.count(...states) && !publicationOf(this.job))
      throw new Error(`Not all calls of ${this.job.id} were loaded`);
    return found;
  }

  /** The only way to change a call, so that the job's tally and money always agree with its calls. */
  update(index: number, changes: Partial<Call>): void {
    const old = this.call(index);
    const call = Object.assign({}, old, {
      notBefore: undefined,
      isParked: undefined,
      awaits: undefined,
      ...changes,
      ticket: old.ticket + 1,
    });
    if (old.state === "sending" && call.state !== "sending" && old.putOff && !changes.putOff) {
      if (old.unlistedSend) this.events.unshift(old.unlistedSend);
      call.putOff = call.unlistedSend = undefined;
    }
    if (old.badAt && call.state !== "failed") call.badAt = undefined;
    if (old.doubt && !call.inDoubt) call.doubt = undefined;
    if (old.state === "uncertain" && call.state !== "uncertain") call.watch = call.checking = undefined;
    const { job } = this;
    job.tally[old.state] = this.count(old.state) - 1 || undefined;
    job.tally[call.state] = this.count(call.state) + 1;
    job.charged += billedFor(call, "charged") - billedFor(old, "charged");
    if (call.writtenOff)
      job.writtenOff = (job.writtenOff ?? 0) + billedFor(call, "writtenOff") - billedFor(old, "writtenOff");
    job.reserved += reservedFor(call) - reservedFor(old);
    job.items &&= withItem(withItem(job.items, itemOf(old), -1), itemOf(call));
    job.checks = recount(job.checks, old.checking, call.checking);
    job.watches = recount(job.watches, old.watch, call.watch);
    job.parked = recount(job.parked, old.isParked, call.isParked);
    job.awaitingCalls = recount(job.awaitingCalls, old.awaits, call.awaits);
    if (call.origin !== old.origin) {
      job.reusedCalls = recount(job.reusedCalls, old.origin, call.origin);
      job.saved = (job.saved ?? 0) + savedBy(call) - savedBy(old);
    }
    this.calls.set(index, call);
    this.changedCalls.add(index);
  }

  /** Puts unsent calls in place of calls of which none is billed. */
  replaceCalls(calls: Call[]): void {
    this.calls.clear();
    for (const call of calls) {
      this.calls.set(call.index, call);
      this.changedCalls.add(call.index);
    }
    Object.assign(this.job, {
      ...totalsOf(calls),
      parked: undefined,
      firstInLine: undefined,
    } satisfies Partial<Job>);
  }

  /** As `update`, for a change that leaves the call waiting for what it was. */
  amend(index: number, changes: Pick<Call, "billed" | "writtenOff">): void {
    const { notBefore, isParked, awaits } = this.call(index);
    this.update(index, { ...changes, notBefore, isParked, awaits });
  }

  /** Sets what one take cost. Setting, not adding, makes a late or repeated report harmless. */
  bill(index: number, take: number, micros: Micros): void {
    const call = this.call(index);
    if ((call.billed?.[take] ?? 0) === micros) return;
    this.amend(index, { billed: { ...call.billed, [take]: micros } });
  }

  /** Bills a take for the provider's own count. Without one it costs its estimate, unless it has a bill already. */
  billUnits(index: number, take: number, counted?: number): void {
    const { billed, units, unitPrice } = this.call(index);
    if (counted !== undefined || !billed?.[take]) this.bill(index, take, priceOf(counted ?? units, unitPrice));
  }

  /** Runs a change that lowers the charge for a lost take. A lost take was charged before any later one, so the earliest accounts are refunded first. */
  giveBack(change: () => void): void {
    const { job } = this;
    const { charged } = job;
    change();
    let owed = charged - job.charged;
    job.earlier &&= job.earlier.map((account) => {
      const part = Math.min(account.charged, owed);
      owed -= part;
      return { ...account, charged: account.charged - part };
    });
  }

  stamp(event: Omit<JobEvent, "at">): JobEvent {
    return { at: new Date(this.now).toISOString(), ...event };
  }

  record(event: Omit<JobEvent, "at">): void {
    this.events.push(this.stamp(event));
  }
}
