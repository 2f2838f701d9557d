import { chmod, mkdir } from "node:fs/promises";
import { join, resolve } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { findRedis } from "@onetake/config";
import { SetupError } from "@onetake/input";
import { execa } from "execa";
import type { Logger } from "pino";
import { launchRedis, type RedisPlace, type RedisServer } from "./redis-server.ts";
import { reachSocketFolder } from "./unix-socket.ts";

/** The ledger's scripts declare flags, which came with Redis 7. */
const MIN_MAJOR_VERSION = 7;
const RESTART_PAUSE_MS = 1_000;

export interface OwnRedis {
  /** The absolute path of its unix socket. */
  url: string;
  stop(): Promise<void>;
}

/**
 * Runs Redis in the data folder until `stop`, and starts it again if it dies. Hold the folder's lock first: a Redis
 * found running there is taken for a leftover and replaced.
 */
export async function startOwnRedis(dataDir: string, log?: Logger): Promise<OwnRedis> {
  const program = await findRecentRedis();
  const folder = resolve(dataDir, "redis");
  await mkdir(folder, { recursive: true, mode: 0o700 });
  // A copied or restored folder may have lost its mode, and Redis's own files are readable by all.
  await chmod(folder, 0o700);

  const sockets = await reachSocketFolder(folder);
  const place = { program, folder, socketPath: join(sockets.path, "redis.sock") };
  const stopping = new AbortController();
  const first = await launchRedis(place, stopping.signal).catch(async (error: unknown) => {
    await sockets.release();
    throw error;
  });
  const supervision = keepRunning(first, place, stopping.signal, log);

  return {
    url: place.socketPath,
    async stop() {
      stopping.abort();
      await supervision;
      await sockets.release();
    },
  };
}

async function keepRunning(first: RedisServer, place: RedisPlace, signal: AbortSignal, log?: Logger): Promise<void> {
  const aborted = new Promise((resolve) => signal.addEventListener("abort", resolve));
  let server = first;
  for (;;) {
    await Promise.race([server.exited, aborted]);
    if (signal.aborted) return server.stop();
    log?.warn("Redis is down; starting it again");
    try {
      await delay(RESTART_PAUSE_MS, undefined, { signal });
      server = await launchRedis(place, signal);
    } catch (error) {
      if (!signal.aborted) log?.error({ err: error }, "Redis could not be started again");
    }
  }
}

async function findRecentRedis(): Promise<string> {
  const advice = `Install Redis or Valkey ${MIN_MAJOR_VERSION} or later, or set REDIS_URL to one.`;
  const program = findRedis();
  if (!program) throw new SetupError(`Redis is not installed. ${advice}`);
  const { stdout } = await execa(program, ["--version"], { argv0: "redis-server", reject: false });
  const version = /v=([\d.]+)/.exec(stdout)?.[1] ?? "unknown";
  if (parseInt(version) >= MIN_MAJOR_VERSION) return program;
  throw new SetupError(`The version of ${program} is ${version}. ${advice}`);
}
