import { type Scheduler, type Step, stepId, type StepOf } from "@onetake/contracts";
import type { Logger } from "pino";
import type { DueSteps } from "./due-steps.ts";

/** Queued steps are struck off the list of due ones together, well before the sweeper would look for them. */
const STRIKE_AFTER_MS = 100;

/** Passes committed steps to the scheduler. Nobody waits for that, since the sweeper finds any step that is lost here. */
export class HandOff {
  private readonly inFlight = new Set<Promise<void>>();
  private readonly queued: string[] = [];
  private strikeTimer?: NodeJS.Timeout;

  constructor(
    private readonly dueSteps: DueSteps,
    private readonly scheduler?: Scheduler,
    private readonly log?: Logger,
  ) {}

  /** `pending` is for steps whose jobs are still being written: one of their keys, and whether the write succeeds. */
  add(steps: Step[], pending?: { key: string; isWritten: Promise<boolean> }): void {
    if (steps.length === 0 || !this.scheduler) return;
    const noteQueued = (isQueued: boolean): void => {
      if (!isQueued) return;
      for (const step of steps) this.queued.push(stepId(step));
      this.strikeTimer ??= setTimeout(() => this.strikeQueued(), STRIKE_AFTER_MS);
    };
    const unlessUnwritten = async (error: unknown): Promise<void> => {
      if (await (pending?.isWritten ?? true)) throw error;
    };
    this.track(this.scheduler.add(steps, pending?.key).then(noteQueued, unlessUnwritten));
  }

  /** As `add`, for steps that are still being read. */
  addOnceKnown(loading: Promise<Step[]>): void {
    this.track(loading.then((steps) => this.add(steps)));
  }

  /** If this is lost, the tenant's next calls only stand further back in their queue than they need to. */
  withdraw(steps: StepOf<"send">[]): void {
    if (steps.length > 0 && this.scheduler) this.track(this.scheduler.withdraw(steps).catch(() => undefined));
  }

  /** Resolves once the scheduler has all that was passed to it so far. */
  async done(): Promise<void> {
    await Promise.all(this.inFlight);
  }

  /** As `done`, for a process that is about to stop. */
  async flush(): Promise<void> {
    while (this.inFlight.size > 0) await this.done();
    this.strikeQueued();
  }

  private track(work: Promise<void>): void {
    const tracked = work
      .catch((error: unknown) => this.log?.warn({ reason: String(error) }, "hand-off left to the sweeper"))
      .finally(() => this.inFlight.delete(tracked));
    this.inFlight.add(tracked);
  }

  /** If this write is lost, the sweeper finds that BullMQ has the steps, and strikes them off itself. */
  private strikeQueued(): void {
    clearTimeout(this.strikeTimer);
    this.strikeTimer = undefined;
    this.dueSteps.strike(this.queued.splice(0)).catch(() => undefined);
  }
}
