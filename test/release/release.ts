import { cp, mkdir, mkdtemp, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { startRedisProcess } from "@onetake/testing/redis";
import { until } from "@onetake/testing/until";
import { execa } from "execa";
import { Redis } from "ioredis";
import { stringify } from "yaml";
import { ADMIN_KEY, Http } from "../support/http.ts";
import { type Process, startProcess } from "../support/processes.ts";
import { PUBLIC_URL } from "./accounts.ts";

/** Starts a released `onetake api` on a Redis of its own, so that what it stores can be kept. */
export async function startRelease(program: string, settings: { catalogue: object; variables: object }) {
  const folder = await mkdtemp(join(tmpdir(), "onetake-capture-"));
  const writeCatalogue = (changes = {}) =>
    writeFile(join(folder, "onetake.yaml"), stringify({ ...settings.catalogue, ...changes }));
  const [redis] = await Promise.all([startRedisProcess(), writeCatalogue()]);
  const connection = new Redis(redis.url);
  const env = {
    ...settings.variables,
    PORT: "0",
    REDIS_URL: redis.url,
    ONETAKE_ADMIN_KEY: ADMIN_KEY,
    ONETAKE_PUBLIC_URL: PUBLIC_URL,
    ONETAKE_WEBHOOK_ALLOW: "127.0.0.1",
  };
  const processes: Process[] = [];
  function start(...args: string[]) {
    const started = startProcess([program, ...args], folder, env);
    processes.push(started);
    return started;
  }
  const [, url] = await start("api").printed(/"url":"([^"]+)","msg":"api is ready"/);
  const admin = new Http(url, ADMIN_KEY);

  return {
    url,
    admin,
    folder,
    start,
    /** Runs the release with these changes to its first catalogue. */
    async reload(changes: object) {
      await writeCatalogue(changes);
      await admin.post("/v1/admin/catalogue/reload");
    },
    allPacked: (signal: AbortSignal) =>
      until(signal, async () => (await connection.zcard("onetake:to-pack")) === 0, 50),
    /** Writes the facts, the dump and the stored files to a new folder. */
    async save(out: string, facts: object) {
      const common = { capturedAt: new Date().toISOString(), usage: (await admin.get("/v1/usage")).body };
      await mkdir(out);
      await writeFile(join(out, "facts.json"), JSON.stringify({ ...common, ...facts }, null, 2));
      // A compressed dump could hide a path from `refuseLocalPaths`.
      await connection.config("SET", "rdbcompression", "no");
      await execa("redis-cli", ["-u", redis.url, "--rdb", join(out, "redis.rdb")]);
      await cp(join(folder, ".onetake/files"), join(out, "files"), { recursive: true });
    },
    /** The data is committed, so it must say nothing of the machine that made it. */
    async refuseLocalPaths(out: string) {
      for (const entry of await readdir(out, { recursive: true, withFileTypes: true })) {
        if (!entry.isFile()) continue;
        const bytes = await readFile(join(entry.parentPath, entry.name));
        const found = [folder, dirname(program)].find((path) => bytes.includes(path));
        if (found) throw new Error(`${entry.name} holds the path ${found}`);
      }
    },
    async stop() {
      await Promise.all(processes.map((each) => each.stop("SIGKILL")));
      for (const each of processes) each.signalSender("SIGKILL");
      connection.disconnect();
      await Promise.all([redis.stop(), rm(folder, { recursive: true })]);
    },
  };
}

export interface StoredJob {
  id: string;
  key: string;
  kind: string;
  /** Absent if the job did not come through its kind's route. */
  request?: object;
}

/** Each job with its receipt and history, as the release shows them. */
export async function describeJobs(caller: Http, jobs: Record<string, StoredJob>) {
  const described = Object.entries(jobs).map(async ([name, { id, ...job }]) => [
    name,
    { ...job, receipt: await caller.job(id), events: await caller.events(id) },
  ]);
  return Object.fromEntries(await Promise.all(described));
}
