import type { Environment } from "@onetake/config";
import { type Logger, pino, stdSerializers } from "pino";
import { prettyFactory } from "pino-pretty";

const MOST_UNWRITTEN_BYTES = 4 * 1024 * 1024;

/** Only these parts of an error: libraries hang more on it, such as the Redis command that held a user's text. */
const err = (error: Error): object => {
  const { type, message, stack } = stdSerializers.err(error);
  return { type, message, stack };
};

const prettify = prettyFactory({ singleLine: true, ignore: "pid,hostname" });

/** Takes a line of JSON. If the log's reader has stalled or gone, or its disk is full, the line is dropped. */
export function writeLogLine(line: string): void {
  const { stdout } = process;
  if (stdout.writableLength < MOST_UNWRITTEN_BYTES) stdout.write(stdout.isTTY ? prettify(line) : line);
}

export function createLogger({ LOG_LEVEL: level }: Environment): Logger {
  // Unlike a command, a service is stopped by no fault of its output.
  for (const stream of [process.stdout, process.stderr])
    stream.removeAllListeners("error").on("error", () => undefined);
  return pino({ level, serializers: { err } }, { write: writeLogLine });
}
