import { type Failure, PublishTask, type StepOf } from "@onetake/contracts";
import { blockingSwitch } from "@onetake/access";
import { beginPublication, failPublication, finishPublication, publicationOf } from "@onetake/ledger";
import { carryOut } from "@onetake/publishing";
import type { Postponed } from "@onetake/queue";
import type { WorkerContext } from "./context.ts";
import type { Slots } from "./slots.ts";
import { stopUnlessBuyable } from "./stored-results.ts";

/** How soon a job notices that its switch is on again, or that the catalogue has its channel. */
const LOOK_AGAIN_MS = 1_000;

const STOPPED: Failure = { kind: "unknown", layer: "service", cause: "worker_stopped", message: "A worker stopped." };

/** Makes one attempt at what a publishing job is to do with its draft. */
export async function publish(
  context: WorkerContext,
  slots: Slots,
  { jobId, ticket }: StepOf<"publish">,
): Promise<Postponed | void> {
  const { ledger, access, catalogue, log } = context;
  const { job, input } = (await ledger.jobs.get(jobId)) ?? {};
  if (!job || !input || publicationOf(job)?.ticket !== ticket || job.needsApproval) return;
  if (!job.tally.unsent)
    return void (await ledger.jobs.change(jobId, "none", (edit) => failPublication(edit, ticket, STOPPED)));
  if (await stopUnlessBuyable(context, job)) return;
  const task = PublishTask.parse(input);
  const isOff = blockingSwitch(await access.controls.switchedOff(), job.kind, job.providers);
  if (isOff ?? !catalogue.channels.has(task.platform)) return { postponeMs: LOOK_AGAIN_MS };

  return slots.run(task.platform, async () => {
    const begun = await ledger.jobs.change(jobId, "none", (edit) => beginPublication(edit, ticket));
    if (!begun.job.tally.sending || begun.job.publication?.ticket !== ticket) return;
    const outcome = await carryOut(context, task);
    await ledger.jobs.change(begun, "none", (edit) =>
      outcome.kind === "done" ? finishPublication(edit, outcome.result) : failPublication(edit, ticket, outcome),
    );
    log.info({ jobId, requestId: job.requestId, channel: task.platform, outcome: outcome.kind }, "publishing tried");
  });
}
