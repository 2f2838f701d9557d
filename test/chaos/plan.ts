/** Everything that the seed decides. The same seed gives the same plan; the timing is the machine's. */
import { createHash } from "node:crypto";

export const VICTIMS = ["api 1", "api 2", "worker 1", "worker 2", "redis"] as const;
export type Victim = (typeof VICTIMS)[number];

/** Each victim dies once for this many jobs. */
const JOBS_PER_ROUND = 500;
const RESUBMIT_RATE = 0.1;

export interface Order {
  requestId: string;
  /** Which API the client tries first. */
  api: number;
  /** The client sends it to both APIs at once, as after a double click. */
  isSentTwice: boolean;
}

/** Jobs come in waves with one kill in each, so that kills meet work on a fast machine and on a slow one. */
export interface Wave {
  orders: Order[];
  victim: Victim;
  /** The kill comes after this many of the wave's answers (for an API), or of its paid calls. */
  killAfter: number;
  downMs: number;
}

export function planWaves(jobs: number, seed: number): Wave[] {
  let draws = 0;
  const random = () => createHash("sha256").update(`${seed}.${draws++}`).digest().readUInt32BE() / 2 ** 32;
  const below = (limit: number) => Math.floor(random() * limit);

  const orders = Array.from({ length: jobs }, (_, index) => ({
    requestId: `chaos-${index + 1}`,
    api: below(2),
    isSentTwice: random() < RESUBMIT_RATE,
  }));
  const victims = Array.from({ length: Math.ceil(jobs / JOBS_PER_ROUND) }, () => VICTIMS)
    .flat()
    .map((victim) => ({ victim, place: random() }))
    .sort((a, b) => a.place - b.place);

  const size = jobs / victims.length;
  return victims.map(({ victim }, index) => ({
    orders: orders.slice(Math.round(index * size), Math.round((index + 1) * size)),
    victim,
    killAfter: 1 + below(size * 0.7),
    downMs: 200 + below(1_300),
  }));
}
