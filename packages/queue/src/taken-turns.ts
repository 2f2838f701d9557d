import type { Lane } from "@onetake/contracts";
import type { Task, Turns } from "@onetake/ledger";
import { laneQueue } from "./names.ts";

/** News of taken turns may be this late. That lets a newcomer go a few places further forward, and saves a write a call. */
const REPORT_AFTER_MS = 100;

/** Tells the ledger how far each lane's queue has got. */
export class TakenTurns {
  private readonly unreported = new Map<string, { turn: number; timer: NodeJS.Timeout }>();

  constructor(private readonly turns: Turns) {}

  note(task: Task): void {
    if (task.type !== "send" || task.turn === undefined) return;
    const { lane, turn } = task;
    const known = this.unreported.get(laneQueue(lane));
    if (known) known.turn = Math.max(known.turn, turn);
    else
      this.unreported.set(laneQueue(lane), { turn, timer: setTimeout(() => void this.report(lane), REPORT_AFTER_MS) });
  }

  close(): void {
    for (const { timer } of this.unreported.values()) clearTimeout(timer);
  }

  private async report(lane: Lane): Promise<void> {
    const queue = laneQueue(lane);
    const turn = this.unreported.get(queue)?.turn ?? 0;
    this.unreported.delete(queue);
    try {
      await this.turns.pass(lane, turn);
    } catch {
      // The next call's report says all that this one did.
    }
  }
}
