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

/** A write for each line would wake the log's reader several times for each job. */
const GATHER_MS = 20;

let gathered = "";

/** If the log's reader has stalled or gone, or its disk is full, the lines are dropped. */
function flush(): void {
  if (gathered && process.stdout.writableLength < MOST_UNWRITTEN_BYTES) process.stdout.write(gathered);
  gathered = "";
}

/** Takes a line of JSON. */
export function writeLogLine(line: string): void {
  if (!gathered) setTimeout(flush, GATHER_MS).unref();
  gathered += process.stdout.isTTY ? prettify(line) : line;
}

export function createLogger({ LOG_LEVEL: level }: Environment): Logger {
  // Unlike a command, a service is stopped by no fault of its output.
  for (const stream of [process.stdout, process.stderr])
    stream.removeAllListeners("error").on("error", () => undefined);
  process.on("exit", flush);
  return pino({ level, serializers: { err } }, { write: writeLogLine });
}
