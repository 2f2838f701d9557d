/** Waiting for jobs, with their progress on stderr. Ctrl-C ends only the waiting. */
import type { Onetake } from "@onetake/client";
import { isUnsettled, type JobStage, printable, type Receipt } from "@onetake/contracts";
import { Presets, SingleBar } from "cli-progress";
import pMap from "p-map";
import { EXIT } from "./exit.ts";

const ERASE_LINE = process.stderr.isTTY ? "\r\x1b[K" : "";

const HOLDS: Partial<Record<JobStage, string>> = { awaiting_approval: "approval", awaiting_review: "review" };

export const REQUESTS_AT_ONCE = 16;

const told = new Set<string>();

function tellOnce(line: string): void {
  if (!told.has(line)) process.stderr.write(`${ERASE_LINE}${printable(line)}\n`);
  told.add(line);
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

/** Gives the job once it has settled, and says meanwhile what keeps it. */
async function settle(
  client: Onetake,
  job: Receipt,
  show: (job: Receipt) => void,
  signal?: AbortSignal,
): Promise<Receipt> {
  const onProgress = (receipt: Receipt): void => {
    reasonsToWait(receipt).forEach(tellOnce);
    show(receipt);
  };
  onProgress(job);
  return isUnsettled(job) ? client.wait(job.id, { signal, onProgress }) : job;
}

/** `end` runs however the waiting ends. */
function untilInterrupted<T>(wait: () => Promise<T>, end: () => void): Promise<T> {
  const interrupt = (): void => {
    end();
    tellOnce("Stopped waiting; the work goes on. Run the same command again to collect it.");
    process.exit(EXIT.interrupted);
  };
  process.once("SIGINT", interrupt);
  return wait().finally(() => {
    process.off("SIGINT", interrupt);
    end();
  });
}

export function follow(client: Onetake, job: Receipt): Promise<Receipt> {
  const { stderr } = process;
  const show = ({ id, stage, progress, queuePosition }: Receipt): void => {
    if (!stage) return;
    const line = `${printable(id)} ${stage}${progress.total > 0 ? `: ${progress.done} of ${progress.total} done` : ""}`;
    if (stderr.isTTY) stderr.write(ERASE_LINE + line + (queuePosition ? `, behind ${queuePosition} calls` : ""));
    else tellOnce(line);
  };
  const erase = (): void => void stderr.write(ERASE_LINE);
  return untilInterrupted(() => settle(client, job, show), erase);
}

interface Collecting<Work> {
  /** What the bar measures, such as "12 rows". */
  whole: string;
  /** Saves the files of a work whose job has settled. */
  collect: (work: Work) => Promise<void>;
  /** Writes down where things stand, at the start and however the waiting ends. */
  record?: () => void;
}

/** Waits for many jobs under one bar, and leaves each work with its job as it was last seen. */
export async function followAll<Work extends { job?: Receipt }>(
  client: Onetake,
  works: Work[],
  { whole, collect, record }: Collecting<Work>,
): Promise<void> {
  const calls = works.reduce((sum, { job }) => sum + (job?.progress.total ?? 0), 0);
  const format = `{bar} {percentage}% of ${whole}, {duration_formatted}`;
  const bar = new SingleBar({ format, clearOnComplete: true, linewrap: true }, Presets.shades_classic);
  // A fault must leave no other wait behind.
  const ended = new AbortController();
  const followOne = async (work: Work): Promise<void> => {
    let counted = 0;
    const show = (job: Receipt): void => {
      bar.increment(job.progress.done - counted);
      counted = job.progress.done;
      work.job = job;
    };
    work.job &&= await settle(client, work.job, show, ended.signal);
    await collect(work);
  };
  const wait = async (): Promise<void> => {
    record?.();
    bar.start(calls, 0);
    await pMap(works, followOne, { concurrency: REQUESTS_AT_ONCE });
  };
  await untilInterrupted(wait, () => {
    ended.abort();
    bar.stop();
    record?.();
  });
}
