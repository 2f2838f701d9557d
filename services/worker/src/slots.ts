import type { Postponed } from "@onetake/queue";

/** Keeps one tenant's or one receiver's steps from filling a queue's concurrency, which would delay all others. */
export class Slots {
  private readonly holders = new Map<string, { busy: number; turnedAway: number }>();

  constructor(private readonly perHolder: number) {}

  async run(name: string, work: () => Promise<Postponed | void>): Promise<Postponed | void> {
    const holder = this.holders.get(name) ?? { busy: 0, turnedAway: 0 };
    if (holder.busy >= this.perHolder) {
      // The longer the line, the later the return, so that a large backlog does not spin.
      holder.turnedAway += 1;
      return { postponeMs: Math.min(100 + 5 * holder.turnedAway, 60_000) };
    }
    this.holders.set(name, holder);
    holder.busy += 1;
    try {
      return await work();
    } finally {
      holder.busy -= 1;
      holder.turnedAway = Math.max(0, holder.turnedAway - this.perHolder);
      if (holder.busy === 0) this.holders.delete(name);
    }
  }
}
