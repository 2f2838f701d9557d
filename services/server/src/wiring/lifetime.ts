import { once } from "node:events";
import { closeSync } from "node:fs";
import { isatty } from "node:tty";
import type { Logger } from "pino";

/** npm passes on a Ctrl-C that the terminal has also sent, so a second signal this soon is the same one. */
const SAME_SIGNAL_MS = 1_000;

/** After hanging up, the time to record that the calls are uncertain. */
const LAST_WORDS_MS = 3_000;

/** A log that nobody reads would otherwise keep the process from ending. */
const LAST_LINES_MS = 2_000;

type Closer = () => unknown;

export interface Lifetime {
  onStop: (close: Closer) => void;
  /** What a first signal does, and a second. */
  stop: () => void;
  hurry: () => void;
  stopping: AbortSignal;
  hurrying: AbortSignal;
}

/** Runs `start`, waits for a signal, then undoes what it set up in reverse order. A failed start is undone too. */
export async function serveUntilStopped(log: Logger, start: (lifetime: Lifetime) => Promise<void>): Promise<void> {
  const closers: Closer[] = [];
  const [stopping, hurrying] = [new AbortController(), new AbortController()];
  const stop = (): void => stopping.abort();
  const stopped = once(stopping.signal, "abort");
  const hurry = (): void => {
    process.exitCode = 1;
    setTimeout(() => process.exit(), LAST_WORDS_MS).unref();
    stop();
    hurrying.abort();
  };
  let firstAt: number | undefined;
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) {
    process.on(signal, () => (Date.now() - (firstAt ??= Date.now()) > SAME_SIGNAL_MS ? hurry() : stop()));
  }
  // At exit Node restores a terminal's settings, and aborts if the terminal has been closed.
  const terminals = [0, 1, 2].filter((descriptor) => isatty(descriptor));
  process.once("exit", () =>
    terminals.filter((descriptor) => !isatty(descriptor)).forEach((descriptor) => closeSync(descriptor)),
  );
  let failure: unknown;
  process.once("exit", () => failure instanceof Error && console.error(failure.message));
  try {
    await start({
      onStop: (close) => void closers.push(close),
      stop,
      hurry,
      stopping: stopping.signal,
      hurrying: hurrying.signal,
    });
    await stopped;
    log.info("stopping after the calls in flight; signal again to hang up on them");
  } catch (error) {
    // While Redis is away, undoing a start ends the process before the error can reach its caller.
    process.exitCode = 1;
    failure = error;
    throw error;
  } finally {
    for (const close of closers.reverse()) await close();
    failure = undefined;
    setTimeout(() => process.exit(), LAST_LINES_MS).unref();
  }
}
