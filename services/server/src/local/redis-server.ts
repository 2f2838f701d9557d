import { spawn } from "node:child_process";
import { closeSync, fstatSync, openSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { basename, join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { SetupError } from "@onetake/input";
import { connectIfListening } from "./unix-socket.ts";

const POLL_INTERVAL_MS = 20;
/** Every write is on disk already, so a healthy Redis needs only a moment to stop. */
const SHUTDOWN_TIMEOUT_MS = 10_000;
const LOG_LINES_SHOWN = 5;

const SETTINGS = {
  port: "0",
  unixsocketperm: "600",
  appendonly: "yes",
  appendfsync: "always",
  save: "",
  "maxmemory-policy": "noeviction",
  // A backup asks for its snapshot as a replica would, and Redis would wait five seconds for more replicas.
  "repl-diskless-sync-delay": "0",
};

export interface RedisPlace {
  program: string;
  folder: string;
  /** A socket in `folder`, by a path short enough to connect to. */
  socketPath: string;
}

export interface RedisServer {
  exited: Promise<void>;
  stop(): Promise<void>;
}

/** Starts one Redis process in place of any that runs in the folder, and waits until it has loaded its data. */
export async function launchRedis(place: RedisPlace, signal: AbortSignal): Promise<RedisServer> {
  await shutDownLeftover(place);

  const logPath = join(place.folder, "redis.log");
  const log = openSync(logPath, "a", 0o600);
  const logStart = fstatSync(log).size;
  const server = spawnRedis(place, log);
  closeSync(log);

  let running = true;
  void server.exited.then(() => (running = false));
  while (running && !signal.aborted) {
    if ((await ask(place.socketPath, "PING"))?.startsWith("+PONG")) return server;
    await delay(POLL_INTERVAL_MS);
  }
  await server.stop();
  signal.throwIfAborted();
  const lines = (await readFile(logPath)).toString("utf8", logStart).trim().split("\n");
  throw new SetupError(`Redis did not start. Its log, ${logPath}, ends:\n${lines.slice(-LOG_LINES_SHOWN).join("\n")}`);
}

function spawnRedis({ program, folder, socketPath }: RedisPlace, log: number): RedisServer {
  const settings = Object.entries({ ...SETTINGS, unixsocket: basename(socketPath) });
  const child = spawn(
    program,
    settings.flatMap(([name, value]) => [`--${name}`, value]),
    // Detached, so that the terminal's Ctrl-C leaves Redis up while the workers record their last calls.
    { cwd: folder, argv0: "redis-server", detached: true, stdio: ["ignore", log, log] },
  );
  const terminate = (): void => void child.kill("SIGTERM");
  process.once("exit", terminate);
  const exited = new Promise<void>((resolve) => child.once("exit", () => resolve()).once("error", () => resolve()));
  void exited.then(() => process.off("exit", terminate));

  return {
    exited,
    async stop() {
      terminate();
      const force = setTimeout(() => child.kill("SIGKILL"), SHUTDOWN_TIMEOUT_MS);
      await exited;
      clearTimeout(force);
    },
  };
}

/** A killed `up` leaves its Redis running. It is told to stop through its socket: a saved process ID may be reused. */
async function shutDownLeftover({ folder, socketPath }: RedisPlace): Promise<void> {
  // Redis answers SHUTDOWN only to refuse it. Otherwise the connection closes as the process ends.
  const refusal = await ask(socketPath, "SHUTDOWN");
  if (refusal === undefined) return;
  throw new SetupError(
    `An earlier Redis still runs in ${folder} and would not stop (${refusal.trim()}). ` +
      `End it and start again; each line of redis.log there begins with its process ID.`,
  );
}

/** Redis's reply to a command, or undefined if no Redis is there, or is there any longer, to give one. */
async function ask(socketPath: string, command: string): Promise<string | undefined> {
  const socket = await connectIfListening(socketPath);
  if (!socket) return undefined;
  const reply = await new Promise<string | undefined>((resolve) => {
    socket.setEncoding("utf8").once("data", resolve);
    socket.once("close", () => resolve(undefined));
    socket.setTimeout(SHUTDOWN_TIMEOUT_MS, () => resolve("no answer"));
    socket.write(`${command}\r\n`);
  });
  socket.destroy();
  return reply;
}
