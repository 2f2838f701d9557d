import { once } from "node:events";
import { mkdir, rm, stat, symlink, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { findRedis } from "@onetake/config";
import { Redis } from "ioredis";
import { expect, it, onTestFinished, vi } from "vitest";
import { startOwnRedis } from "../src/local/own-redis.ts";
import { AWKWARD_PATH, holdInProcess, scratchFolder } from "./local-support.ts";

vi.setConfig({ testTimeout: 30_000 });

function connect(url: string, options = {}) {
  const redis = new Redis(url, { maxRetriesPerRequest: null, ...options }).on("error", () => {});
  onTestFinished(() => redis.disconnect());
  return redis;
}

async function start(dataDir: string) {
  const own = await startOwnRedis(dataDir);
  onTestFinished(own.stop);
  return { ...own, redis: connect(own.url) };
}

async function pidOf(redis: Redis) {
  return Number(/process_id:(\d+)/.exec(await redis.info("server"))![1]);
}

async function usePath() {
  const folder = await scratchFolder();
  vi.stubEnv("PATH", folder);
  onTestFinished(() => void vi.unstubAllEnvs());
  return folder;
}

it.for(["数据 1", AWKWARD_PATH])("is private and durable, and gone after stop (%#)", async (path) => {
  const dataDir = join(await scratchFolder(), path);
  const { redis, url, stop } = await start(dataDir);
  const settings = {
    port: "0",
    appendonly: "yes",
    appendfsync: "always",
    "maxmemory-policy": "noeviction",
    "repl-diskless-sync-delay": "0",
  };
  for (const [name, value] of Object.entries(settings)) expect(await redis.config("GET", name)).toEqual([name, value]);
  expect((await stat(url)).mode & 0o777).toBe(0o600);
  await redis.set("job", "kept");
  const pid = await pidOf(redis);

  await stop();
  expect(() => process.kill(pid, 0)).toThrow("ESRCH");
  expect(await (await start(dataDir)).redis.get("job")).toBe("kept");
});

it("outlives Ctrl-C and kill -9 of its parent, and is replaced by the next start", async () => {
  const dataDir = join(await scratchFolder(), AWKWARD_PATH);
  const parent = await holdInProcess("own-redis.ts", "startOwnRedis", dataDir);
  onTestFinished(() => rm(dirname(dirname(parent.url)), { recursive: true }));
  const leftover = connect(parent.url, { retryStrategy: () => null });

  process.kill(-parent.child.pid!, "SIGINT");
  await once(parent.child, "message");
  await parent.kill();
  await leftover.set("job", "kept");
  const leftoverPid = await pidOf(leftover);

  const { redis } = await start(dataDir);
  expect(await redis.get("job")).toBe("kept");
  expect(await pidOf(redis)).not.toBe(leftoverPid);
  await expect(leftover.ping()).rejects.toThrow("Connection is closed");
});

it("is started again when it dies", async () => {
  const { redis } = await start(await scratchFolder());
  await redis.set("job", "kept");
  const pid = await pidOf(redis);

  process.kill(pid, "SIGKILL");
  expect(await redis.get("job")).toBe("kept");
  expect(await pidOf(redis)).not.toBe(pid);
});

it("reports why it did not start", async () => {
  const dataDir = await scratchFolder();
  await mkdir(join(dataDir, "redis/appendonlydir"), { recursive: true });
  await writeFile(join(dataDir, "redis/appendonlydir/appendonly.aof.manifest"), "damaged\n");
  await expect(startOwnRedis(dataDir)).rejects.toThrow(/Redis did not start.*Invalid AOF manifest/s);
});

it("runs from Debian's redis-tools alone", async () => {
  const program = findRedis()!;
  await symlink(program, join(await usePath(), "redis-check-rdb"));
  expect(await (await start(await scratchFolder())).redis.ping()).toBe("PONG");
});

it("refuses a Redis older than 7", async () => {
  await writeFile(join(await usePath(), "redis-server"), "#!/bin/sh\necho Redis server v=6.0.16", { mode: 0o755 });
  await expect(startOwnRedis(await scratchFolder())).rejects.toThrow(/6\.0\.16.*7 or later/);
});
