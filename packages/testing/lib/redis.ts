import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { basename, dirname, join } from "node:path";
import { findRedis } from "@onetake/config";
import { dockerAnswers } from "./docker.ts";
import { freePort } from "./free-port.ts";

export interface TestRedis {
  url: string;
  stop(): Promise<void>;
}

export interface RedisProcess extends TestRedis {
  readonly pid: number;
  /** Resolves once the process is gone, if the signal is one that ends it. */
  kill(signal: NodeJS.Signals): Promise<void>;
  /** Starts it again on the same port and folder, after killing it if it still runs. */
  restart(): Promise<void>;
}

const SETTINGS = [
  "--appendonly",
  "yes",
  "--save",
  "",
  "--maxmemory-policy",
  "noeviction",
  "--repl-diskless-sync-delay",
  "0",
];

/** An empty Redis: a container where Docker answers, else a local process. */
export async function startRedis(): Promise<TestRedis> {
  return (await dockerAnswers()) ? startRedisContainer() : startRedisProcess(["--appendfsync", "everysec"]);
}

/** An empty Redis that a test can kill or freeze. `extraArgs` override the settings here. */
export async function startRedisProcess(extraArgs: string[] = []): Promise<RedisProcess> {
  const folder = await mkdtemp(join(tmpdir(), "onetake-redis-"));
  const port = await freePort();
  const args = ["--bind", "127.0.0.1", "--port", `${port}`, ...SETTINGS, "--appendfsync", "always", ...extraArgs];
  let server = await launch(folder, args);

  async function kill(signal: NodeJS.Signals) {
    const delivered = server.kill(signal);
    if (delivered && ["SIGKILL", "SIGTERM", "SIGINT"].includes(signal)) await once(server, "exit");
  }

  return {
    url: `redis://127.0.0.1:${port}`,
    get pid() {
      return server.pid!;
    },
    kill,
    async restart() {
      await kill("SIGKILL");
      server = await launch(folder, args);
    },
    async stop() {
      await kill("SIGKILL");
      await rm(folder, { recursive: true, force: true });
    },
  };
}

/** A Redis that holds a snapshot's data, and writes nothing beside it. */
export const startRedisFrom = (snapshot: string) =>
  startRedisProcess(["--appendonly", "no", "--dir", dirname(snapshot), "--dbfilename", basename(snapshot)]);

async function startRedisContainer(): Promise<TestRedis> {
  const { GenericContainer, Wait } = await import("testcontainers");
  const container = await new GenericContainer("redis:7-alpine")
    .withCommand(["redis-server", ...SETTINGS])
    .withExposedPorts(6379)
    .withWaitStrategy(Wait.forLogMessage("Ready to accept connections"))
    .start();
  return {
    url: `redis://${container.getHost()}:${container.getMappedPort(6379)}`,
    stop: async () => void (await container.stop()),
  };
}

function launch(cwd: string, args: string[]) {
  const server = spawn(findRedis() ?? "redis-server", args, { cwd, argv0: "redis-server" });
  const killServer = () => server.kill("SIGKILL");
  process.once("exit", killServer);
  server.once("exit", () => process.off("exit", killServer));

  return new Promise<ChildProcess>((resolve, reject) => {
    let log = "";
    server.stderr.on("data", (chunk) => (log += chunk));
    server.stdout.on("data", (chunk) => {
      log += chunk;
      if (log.includes("Ready to accept connections")) resolve(server);
    });
    server.once("error", reject);
    server.once("close", () => reject(new Error(`Redis did not start:\n${log}`)));
  });
}
