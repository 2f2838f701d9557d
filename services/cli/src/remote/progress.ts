import { Presets, SingleBar } from "cli-progress";
import { EXIT } from "./exit.ts";
import { ERASE_LINE } from "./follow.ts";

interface Waiting {
  /** In the terms of cli-progress. */
  format: string;
  total: number;
  done?: number;
  /** What goes on without us, such as "the jobs". */
  subject: string;
  /** Records where things stand. It runs however the waiting ends, Ctrl-C included. */
  save?: () => void;
}

export interface Progress {
  bar: SingleBar;
  tellOnce: (line: string) => void;
  /** Aborts when the work has ended, so that a fault leaves no other wait behind. */
  signal: AbortSignal;
}

/** Waits for many jobs under one progress bar. */
export async function withProgress<T>(waiting: Waiting, work: (progress: Progress) => Promise<T>): Promise<T> {
  const { format, total, done = 0, subject, save } = waiting;
  const { stderr } = process;
  const bar = new SingleBar({ format, clearOnComplete: true, linewrap: true }, Presets.shades_classic);
  const told = new Set<string>();
  const tellOnce = (line: string): void => {
    if (!told.has(line)) stderr.write(`${stderr.isTTY ? ERASE_LINE : ""}${line}\n`);
    told.add(line);
  };
  const interrupt = (): void => {
    bar.stop();
    save?.();
    console.error(`Stopped waiting; ${subject} go on. Run the same command again to collect them.`);
    process.exit(EXIT.interrupted);
  };
  const ended = new AbortController();

  process.once("SIGINT", interrupt);
  bar.start(total, done);
  try {
    return await work({ bar, tellOnce, signal: ended.signal });
  } finally {
    ended.abort();
    bar.stop();
    process.off("SIGINT", interrupt);
    save?.();
  }
}
