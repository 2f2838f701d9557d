import { Redis, type RedisOptions } from "ioredis";

/**
 * How a process behaves while Redis is away.
 * - `fail`: commands fail soon enough for the API to answer 503 within two seconds.
 * - `wait`: commands wait, because a worker may be holding a result that is paid for.
 */
export type WhenDown = "fail" | "wait";

const OPTIONS: Record<WhenDown, Omit<RedisOptions, "replyMapping">> = {
  fail: { enableOfflineQueue: false, maxRetriesPerRequest: 0, commandTimeout: 1_500 },
  wait: { maxRetriesPerRequest: null },
};

/**
 * Sends the commands of one tick of the event loop in one write, so that Redis runs them under one fsync. ioredis's own
 * auto-pipelining builds a pipeline for each tick, which with BullMQ's many scripts costs more than it saves.
 */
class CorkedRedis extends Redis {
  override sendCommand(...args: Parameters<Redis["sendCommand"]>): unknown {
    const { stream } = this;
    if (this.status === "ready" && stream.writableCorked === 0) {
      stream.cork();
      setImmediate(() => stream.uncork());
    }
    return super.sendCommand(...args);
  }
}

/** The caller listens for `error` and calls `connect()`. */
export const createRedis = (url: string, whenDown: WhenDown): Redis =>
  new CorkedRedis(url, {
    ...OPTIONS[whenDown],
    lazyConnect: true,
    retryStrategy: (tries) => Math.min(tries * 100, 1_000),
  });

/** ioredis gives outages no class of their own, only these words; the capitals are Redis's replies. */
const OUTAGE =
  /^(OOM|LOADING|READONLY|MISCONF|BUSY|MASTERDOWN|NOREPLICAS|Command timed out|Stream isn't writeable|Connection is closed|Reached the max retries)/;

/** Whether Redis is down, frozen or full, so that the same command may work later. */
export const isRedisOutage = (error: unknown): boolean => error instanceof Error && OUTAGE.test(error.message);

/** A Redis that is full has not run the command, and still answers reads. */
export const isRedisFull = (error: unknown): boolean => error instanceof Error && error.message.startsWith("OOM");

/** A connection that subscribes. It waits out an outage, which the main connection reports. */
export const subscriberFor = (redis: Redis): Redis =>
  redis
    .duplicate({ lazyConnect: false, enableOfflineQueue: true, maxRetriesPerRequest: null, commandTimeout: undefined })
    .on("error", () => undefined);
