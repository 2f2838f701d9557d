/** Waiting for jobs, with their progress on stderr. Ctrl-C ends only the waiting. */
import type { Onetake } from "@onetake/client";
import { isUnsettled, type JobStage, printable, type Receipt } from "@onetake/contracts";
import { Presets, SingleBar } from "cli-progress";
import { EXIT } from "./exit.ts";

const ERASE_LINE = process.stderr.isTTY ? "\r\x1b[K" : "";

const HOLDS: Partial<Record<JobStage, string>> = { awaiting_approval: "approval", awaiting_review: "review" };

export interface Waiter {
  tellOnce: (line: string) => void;
  /** Gives the job once it has settled, and says meanwhile what keeps it. */
  settle: (job: Receipt, onProgress?: (job: Receipt) => void) => Promise<Receipt>;
}

function reasonsToWait({ id, stage, warnings, settlesBy }: Receipt): string[] {
  if (settlesBy) {
    const until = new Date(settlesBy).toTimeString().slice(0, 5);
    return [`The reply for ${id} is late or lost. Waiting for it until about ${until}; Ctrl-C is safe.`];
  }
  const reasons = stage ? warnings.map(({ message }) => message) : [];
  const hold = stage && HOLDS[stage];
  if (hold) reasons.push(`Waiting for the admin's ${hold}. Ctrl-C is safe: run this again to go on waiting.`);
  return reasons;
}

/** `end` runs however the waiting ends. */
async function waiting<T>(client: Onetake, end: () => void, work: (waiter: Waiter) => Promise<T>): Promise<T> {
  const told = new Set<string>();
  const tellOnce = (line: string): void => {
    if (!told.has(line)) process.stderr.write(`${ERASE_LINE}${printable(line)}\n`);
    told.add(line);
  };
  // A fault must leave no other wait behind.
  const ended = new AbortController();
  const settle: Waiter["settle"] = async (job, show) => {
    if (!isUnsettled(job)) return job;
    const onProgress = (receipt: Receipt): void => {
      reasonsToWait(receipt).forEach(tellOnce);
      show?.(receipt);
    };
    onProgress(job);
    return client.wait(job.id, { signal: ended.signal, onProgress });
  };
  const interrupt = (): void => {
    end();
    tellOnce("Stopped waiting; the work goes on. Run the same command again to collect it.");
    process.exit(EXIT.interrupted);
  };
  process.once("SIGINT", interrupt);
  try {
    return await work({ tellOnce, settle });
  } finally {
    ended.abort();
    process.off("SIGINT", interrupt);
    end();
  }
}

export function follow(client: Onetake, job: Receipt): Promise<Receipt> {
  const { stderr } = process;
  const show = ({ id, stage, progress, queuePosition }: Receipt, { tellOnce }: Waiter): void => {
    if (!stage) return;
    const line = `${printable(id)} ${stage}${progress.total > 0 ? `: ${progress.done} of ${progress.total} done` : ""}`;
    if (stderr.isTTY) stderr.write(ERASE_LINE + line + (queuePosition ? `, behind ${queuePosition} calls` : ""));
    else tellOnce(line);
  };
  const erase = (): void => void stderr.write(ERASE_LINE);
  return waiting(client, erase, (waiter) => waiter.settle(job, (receipt) => show(receipt, waiter)));
}

/** Waits for many jobs under one bar, whose `format` is in the terms of cli-progress. `save` records where things stand. */
export function withBar<T>(
  client: Onetake,
  { format, total, save }: { format: string; total: number; save?: () => void },
  work: (waiter: Waiter, bar: SingleBar) => Promise<T>,
): Promise<T> {
  const bar = new SingleBar({ format, clearOnComplete: true, linewrap: true }, Presets.shades_classic);
  const end = (): void => {
    bar.stop();
    save?.();
  };
  bar.start(total, 0);
  return waiting(client, end, (waiter) => work(waiter, bar));
}
