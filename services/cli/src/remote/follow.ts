import type { Onetake } from "@onetake/client";
import { isUnsettled, type JobStage, printable, type Receipt } from "@onetake/contracts";
import { EXIT } from "./exit.ts";

export const ERASE_LINE = "\r\x1b[K";

const HOLDS: Partial<Record<JobStage, string>> = { awaiting_approval: "approval", awaiting_review: "review" };

/** What keeps a job from going on, in lines to print. */
export function reasonsToWait({ id, stage, warnings, settlesBy }: Receipt): string[] {
  if (settlesBy) {
    const until = new Date(settlesBy).toTimeString().slice(0, 5);
    return [`The reply for ${printable(id)} is late or lost. Waiting for it until about ${until}; Ctrl-C is safe.`];
  }
  const reasons = stage ? warnings.map(({ message }) => printable(message)) : [];
  const hold = stage && HOLDS[stage];
  if (hold) reasons.push(`Waiting for the admin's ${hold}. Ctrl-C is safe: run this again to go on waiting.`);
  return reasons;
}

/** Waits for a job to settle, with its progress on stderr. */
export async function follow(client: Onetake, job: Receipt): Promise<Receipt> {
  if (!isUnsettled(job)) return job;
  const { stderr } = process;
  const told = new Set<string>();
  const tellOnce = (line: string): void => {
    if (!told.has(line)) stderr.write(`${stderr.isTTY ? ERASE_LINE : ""}${line}\n`);
    told.add(line);
  };
  const onProgress = (receipt: Receipt): void => {
    const { id, stage, progress, queuePosition } = receipt;
    reasonsToWait(receipt).forEach(tellOnce);
    if (!stage) return;
    const line = `${printable(id)} ${stage}: ${progress.done} of ${progress.total} done`;
    if (stderr.isTTY) stderr.write(ERASE_LINE + line + (queuePosition ? `, behind ${queuePosition} calls` : ""));
    else tellOnce(line);
  };
  const interrupt = (): void => {
    tellOnce(`Stopped waiting; ${printable(job.id)} goes on. Run the same command again to collect it.`);
    process.exit(EXIT.interrupted);
  };
  process.once("SIGINT", interrupt);
  onProgress(job);
  try {
    return await client.wait(job.id, { onProgress });
  } finally {
    process.off("SIGINT", interrupt);
    if (stderr.isTTY) stderr.write(ERASE_LINE);
  }
}
