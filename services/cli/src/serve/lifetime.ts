import type { Logger } from "pino";

/** npm passes on a Ctrl-C that the terminal has also sent, so a second signal this soon is the same one. */
const SAME_SIGNAL_MS = 1_000;

type Closer = () => unknown;
export type OnStop = (close: Closer) => void;

/** Runs `start`, waits for a signal, then undoes what it set up in reverse order. A failed start is undone too. */
export async function serveUntilStopped(log: Logger, start: (onStop: OnStop) => Promise<void>): Promise<void> {
  const closers: Closer[] = [];
  const stopped = new Promise<void>((resolve) => {
    let firstAt: number | undefined;
    for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) {
      process.on(signal, () => {
        firstAt ??= Date.now();
        if (Date.now() - firstAt > SAME_SIGNAL_MS) process.exit(1);
        resolve();
      });
    }
  });
  try {
    await start((close) => void closers.push(close));
    await stopped;
    log.info("stopping after the calls in flight; signal again to stop at once");
  } finally {
    for (const close of closers.reverse()) await close();
  }
}
