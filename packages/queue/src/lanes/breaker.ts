/**
 * A lane's breaker has a circuit for each voice or model that is failing, so that the others go on. While a circuit is
 * open its calls are parked, and one at a time is let through as a probe. These rules edit a breaker; `Lanes` stores it.
 */
import { type CallRef, type Instant, isFromTheFuture, type JobError } from "@onetake/contracts";

const FAULTS_TO_OPEN = 5;
const FIRST_PROBE_MS = 1_000;
const LONGEST_PROBE_MS = 60_000;

/** An idle circuit is forgotten after this, since with no call left to probe with, nothing else would close it. */
const FORGET_AFTER_MS = 5 * 60_000;

/** A free route may be broken while the provider works, so every tenth probe is a real call whatever the ping said. */
const PINGS_PER_PROBE = 10;

/** Bounds a circuit's size. Past it, a tenant is probed only in the usual rotation. */
const MOST_TENANTS = 200;

/** Faults in a row. If all are one job's, the job is the likelier cause, and the circuit stays closed. */
interface Streak {
  faults: number;
  /** Null once there are several. */
  onlyJob: string | null;
  lastAt: Instant;
}

export interface Circuit extends Streak {
  target: string;
  code: JobError["code"];
  /** Those whose calls have failed here, or have been probes. */
  tenants: string[];
  open?: {
    waitMs: number;
    probeAt: Instant;
    probes: number;
    /** The call that is let through, and whose it is. */
    probe?: string;
    lastTenant?: string;
    isForced?: boolean;
  };
}

export interface Breaker {
  /** Over all voices and models. An account with no credit fails them all, and should not cost five jobs of each. */
  streak?: Streak;
  circuits: Circuit[];
}

const nameOf = ({ jobId, index }: CallRef): string => `${jobId}.${index}`;
const isLong = (streak?: Streak): boolean => streak?.onlyJob === null && streak.faults >= FAULTS_TO_OPEN;

const lengthen = (streak: Streak | undefined, jobId: string, now: Instant): Streak => ({
  faults: (streak?.faults ?? 0) + 1,
  onlyJob: !streak || streak.onlyJob === jobId ? jobId : null,
  lastAt: now,
});

export const circuitOf = ({ circuits }: Breaker, target: string): Circuit | undefined =>
  circuits.find((each) => each.target === target);

export function withoutStale({ streak, circuits }: Breaker, now: Instant): Breaker {
  const isFresh = ({ lastAt }: Streak): boolean => now - lastAt < FORGET_AFTER_MS && !isFromTheFuture(lastAt, now);
  return { streak: streak && isFresh(streak) ? streak : undefined, circuits: circuits.filter(isFresh) };
}

/** The error that keeps this call from being sent, if one does. */
export function blockingError(breaker: Breaker, call: CallRef): JobError["code"] | undefined {
  const circuit = circuitOf(breaker, call.target);
  return circuit?.open && circuit.open.probe !== nameOf(call) ? circuit.code : undefined;
}

/** Closes the circuit of a voice or model for which the provider has answered and accepted our key. */
export function noteAnswer(breaker: Breaker, target: string): void {
  breaker.streak = undefined;
  breaker.circuits = breaker.circuits.filter((each) => each.target !== target);
}

/** Gives whether the trouble was known already, so that the call is not to blame for meeting it. */
export function noteFault(breaker: Breaker, call: CallRef, code: JobError["code"], now: Instant): boolean {
  const { target, tenant, jobId } = call;
  const known = circuitOf(breaker, target);
  const wasKnown = Boolean(known?.open) || isLong(breaker.streak);
  const circuit: Circuit = { tenants: [], ...known, ...lengthen(known, jobId, now), target, code };
  breaker.streak = lengthen(breaker.streak, jobId, now);
  breaker.circuits = [...breaker.circuits.filter((each) => each !== known), circuit];
  noteTenant(circuit, tenant);
  if (circuit.open) failProbe(breaker, call, now);
  else if (isLong(circuit) || isLong(breaker.streak))
    circuit.open = { waitMs: FIRST_PROBE_MS, probeAt: now + FIRST_PROBE_MS, probes: 0 };
  return wasKnown;
}

/** Doubles the wait, if this call is the probe. */
export function failProbe(breaker: Breaker, call: CallRef, now: Instant): void {
  const open = circuitOf(breaker, call.target)?.open;
  if (open?.probe !== nameOf(call)) return;
  open.waitMs = Math.min(open.waitMs * 2, LONGEST_PROBE_MS);
  open.probeAt = now + open.waitMs;
  open.probe = undefined;
}

/**
 * Whose call is to probe now, of the tenants that have some parked, in a steady order. One that has not been tried
 * need not wait, since the faults may be the others' own doing.
 */
export function tenantToProbe(circuit: Circuit, waiting: string[], now: Instant): string | undefined {
  const { open, tenants, lastAt } = circuit;
  if (!open) return undefined;
  const untried = tenants.length < MOST_TENANTS ? waiting.find((tenant) => !tenants.includes(tenant)) : undefined;
  if (untried !== undefined && now >= lastAt + FIRST_PROBE_MS) return untried;
  if (now >= open.probeAt) return waiting[(waiting.indexOf(open.lastTenant ?? "") + 1) % waiting.length];
}

/** Makes a call the probe, unless another worker chose one since `seen` was read. Gives how to go about it. */
export function startProbe(
  breaker: Breaker,
  seen: Circuit,
  call: CallRef,
  now: Instant,
): "ping_first" | "send" | undefined {
  const circuit = circuitOf(breaker, call.target);
  if (!circuit?.open || circuit.open.probes !== seen.open?.probes) return undefined;
  const { waitMs, isForced } = circuit.open;
  const probes = circuit.open.probes + 1;
  circuit.open = { waitMs, probes, probeAt: now + LONGEST_PROBE_MS, probe: nameOf(call), lastTenant: call.tenant };
  circuit.lastAt = now;
  noteTenant(circuit, call.tenant);
  // A refusal for the key or the credit costs nothing, and a free route may need neither.
  const isRefused = circuit.code === "provider_auth" || circuit.code === "provider_quota";
  return isForced || isRefused || probes % PINGS_PER_PROBE === 0 ? "send" : "ping_first";
}

/** An open circuit with no call to probe with is closed. The streak stays, so one more fault opens it again. */
export function forceProbes(breaker: Breaker, targetsWithCalls: string[], now: Instant): void {
  breaker.circuits = breaker.circuits.filter(({ open, target }) => !open || targetsWithCalls.includes(target));
  for (const { open } of breaker.circuits) if (open) Object.assign(open, { probeAt: now, isForced: true });
}

function noteTenant({ tenants }: Circuit, tenant: string): void {
  if (!tenants.includes(tenant) && tenants.length < MOST_TENANTS) tenants.push(tenant);
}
