import { type JobEvent, type Micros, priceOf } from "@onetake/contracts";
import type { Allowance } from "../money/caps.ts";
import type { Call, CallState, Delivery, Instant, Job, Snapshot } from "../records.ts";

export const estimateOf = (call: Call): Micros => priceOf(call.units, call.unitPrice);

const MAY_BE_BILLED: readonly CallState[] = ["unsent", "sending", "accepted", "uncertain"];

const reservedFor = (call: Call): Micros =>
  MAY_BE_BILLED.includes(call.state) && !call.billed?.[call.take] ? estimateOf(call) : 0;

const billedFor = (call: Call): Micros => Object.values(call.billed ?? {}).reduce((sum, micros) => sum + micros, 0);

/** A change to a job in the making. Rules edit it; the store then commits all of it or none. */
export class Draft {
  readonly job: Job;
  readonly calls: Map<number, Call>;
  readonly changedCalls = new Set<number>();
  readonly events: JobEvent[] = [];
  deliveries: readonly Delivery[];
  /** Set by a change that sets the job going. */
  allowance?: Allowance;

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
    if (found.length !== this.count(...states)) throw new Error(`Not all calls of ${this.job.id} were loaded`);
    return found;
  }

  /** The only way to change a call, so that the job's tally and money always agree with its calls. */
  update(index: number, changes: Partial<Call>): void {
    const old = this.call(index);
    const call = Object.assign({}, old, { notBefore: undefined, ...changes, ticket: old.ticket + 1 });
    const { job } = this;
    job.tally[old.state] = this.count(old.state) - 1 || undefined;
    job.tally[call.state] = this.count(call.state) + 1;
    job.charged += billedFor(call) - billedFor(old);
    job.reserved += reservedFor(call) - reservedFor(old);
    job.checks = (job.checks ?? 0) + Number(call.checking ?? false) - Number(old.checking ?? false) || undefined;
    this.calls.set(index, call);
    this.changedCalls.add(index);
  }

  /** Sets what one take cost. Setting, not adding, makes a late or repeated report harmless. */
  bill(index: number, take: number, micros: Micros): void {
    const call = this.call(index);
    if ((call.billed?.[take] ?? 0) === micros) return;
    this.update(index, { billed: { ...call.billed, [take]: micros }, notBefore: call.notBefore });
  }

  record(event: Omit<JobEvent, "at">): void {
    this.events.push({ at: new Date(this.now).toISOString(), ...event });
  }
}
