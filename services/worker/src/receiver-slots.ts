import type { Postponed } from "@onetake/queue";

const SLOTS_PER_RECEIVER = 16;

/** Keeps a receiver that hangs from filling the webhook queue's concurrency, which would delay all others. */
export class ReceiverSlots {
  private readonly receivers = new Map<string, { busy: number; turnedAway: number }>();

  async run(origin: string, deliver: () => Promise<void>): Promise<Postponed | void> {
    const receiver = this.receivers.get(origin) ?? { busy: 0, turnedAway: 0 };
    if (receiver.busy >= SLOTS_PER_RECEIVER) {
      // The longer the line, the later the return, so that a large backlog does not spin.
      receiver.turnedAway += 1;
      return { postponeMs: Math.min(100 + 5 * receiver.turnedAway, 60_000) };
    }
    this.receivers.set(origin, receiver);
    receiver.busy += 1;
    try {
      await deliver();
    } finally {
      receiver.busy -= 1;
      receiver.turnedAway = Math.max(0, receiver.turnedAway - SLOTS_PER_RECEIVER);
      if (receiver.busy === 0) this.receivers.delete(origin);
    }
  }
}
