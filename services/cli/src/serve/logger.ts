import type { Environment } from "@onetake/config";
import { type Logger, pino, stdSerializers } from "pino";
import pretty from "pino-pretty";

/** Only these parts of an error: libraries hang more on it, such as the Redis command that held a user's text. */
const err = (error: Error): object => {
  const { type, message, stack } = stdSerializers.err(error);
  return { type, message, stack };
};

export function createLogger({ LOG_LEVEL: level }: Environment): Logger {
  const options = { level, serializers: { err } };
  return process.stdout.isTTY ? pino(options, pretty({ singleLine: true, ignore: "pid,hostname" })) : pino(options);
}
