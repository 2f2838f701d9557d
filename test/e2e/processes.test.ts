import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { startRedis, startRedisProcess } from "@onetake/testing/redis";
import { execa } from "execa";
import { Redis } from "ioredis";
import { expect, it, onTestFinished } from "vitest";
import { ADMIN_KEY, download, Http, newCaller, times } from "../support/http.ts";
import { Deployment } from "../support/processes.ts";
import { startReceiver } from "../support/receiver.ts";

it("makes one job of 200 simultaneous submissions, and replays it after BullMQ is wiped and all restarts", async () => {
  const redis = await startRedisProcess();
  const deployment = new Deployment({ REDIS_URL: redis.url });
  onTestFinished(() => deployment.stop().then(redis.stop));
  const [one, two, worker] = await Promise.all([deployment.api(), deployment.api(), deployment.worker()]);
  const { key } = await newCaller(one.url);
  const callers = [new Http(one.url, key), new Http(two.url, key)];
  const request = { requestId: "once", confirmExecution: "once", text: "Only once.", voiceId: "narrator" };

  const replies = await times(200, (at) => callers[at % 2].post("/v1/jobs/speech", request));
  const { id } = replies[0].body;
  expect(new Set(replies.map(({ body }) => body.id))).toEqual(new Set([id]));
  expect(replies.filter(({ headers }) => !headers.has("idempotent-replayed"))).toHaveLength(1);
  const { outputs } = await callers[0].settled(id);
  await Promise.all([one.stop(), two.stop(), worker.stop()]);
  expect(worker.output().match(/attempt ended/g)).toHaveLength(1);

  const client = new Redis(redis.url);
  await client.del(await client.keys("bull:*"));
  client.disconnect();
  await redis.restart();
  // The voice has gone from the catalogue, too.
  writeFileSync(join(deployment.folder, "onetake.yaml"), "providers: { builtin: { type: builtin } }");
  const [api] = await Promise.all([deployment.api(), deployment.worker()]);
  const caller = new Http(api.url, key);
  expect(await caller.submit("speech", request)).toMatchObject({
    id,
    status: "Succeeded",
    outputs: [{ sha256: outputs[0].sha256 }],
  });
  expect(await caller.events(id, "sent")).toHaveLength(1);
});

it("`up` serves the printed curl, refuses a second `up`, survives kill -9, and logs nothing private", async () => {
  const deployment = new Deployment({ LOG_LEVEL: "trace", ONETAKE_DATA_DIR: `it's 数据 ${"long/".repeat(30)}` });
  const receiver = await startReceiver();
  onTestFinished(() => deployment.stop("SIGTERM").then(receiver.stop));
  const dataDir = join(deployment.folder, `it's 数据 ${"long/".repeat(30)}`);
  const first = await deployment.up();
  const hello = JSON.parse((await execa(first.curl, { shell: true })).stdout);
  expect((await download(hello.outputs[0].url)).toString("latin1", 8, 12)).toBe("WAVE");
  expect(statSync(join(dataDir, "caller-key")).mode & 0o777).toBe(0o600);

  const sameFolder = deployment.start(["up"]);
  const samePort = deployment.start(["up"], { PORT: new URL(first.url).port, ONETAKE_DATA_DIR: "other" });
  expect([await sameFolder.exited, sameFolder.output()]).toEqual([1, expect.stringContaining("long/long")]);
  expect([await samePort.exited, samePort.output()]).toEqual([1, expect.stringContaining("is in use")]);
  expect(readdirSync(join(deployment.folder, "other"))).not.toContain("redis");

  const key = readFileSync(join(dataDir, "caller-key"), "utf8").trim();
  const caller = new Http(first.url, key);
  const webhookUrl = `${receiver.url}/private-path`;
  const image = await caller.run("image", { prompt: "private prompt", title: "private title", webhookUrl });
  await download(image.outputs[0].url);
  await caller.run("speech", { text: "private text", voiceId: "narrator", format: "mp3" });
  await caller.post("/v1/jobs/speech", '{"text": private text');
  const toItself = { requestId: "r", prompt: "p", webhookUrl: `${first.url}/v1/jobs` };
  expect((await caller.post("/v1/jobs/image", toItself)).body.code).toBe("webhook_not_allowed");
  await first.printed(/webhook tried/);
  await first.stop("SIGKILL");
  for (const secret of ["private", key, ADMIN_KEY, image.outputs[0].url.split("/").at(-1)]) {
    expect(first.output()).not.toContain(secret);
  }

  const second = await deployment.up();
  expect(JSON.parse((await execa(second.curl, { shell: true })).stdout).id).toBe(hello.id);
  const { id } = await new Http(second.url, key).submit("speech", {
    text: "Many words. ".repeat(150),
    voiceId: "narrator",
    format: "mp3",
  });
  // As a terminal sends Ctrl-C: to the whole process group.
  process.kill(-second.pid, "SIGINT");
  expect(await second.exited).toBe(0);
  const third = new Http((await deployment.up()).url, key);
  expect(await third.settled(id)).toMatchObject({ status: "Succeeded" });
  expect(await third.events(id, "attempt_failed")).toEqual([]);
});

it.for([
  [{ PORT: "http" }, undefined, "PORT must be a number"],
  [{ ONETAKE_ADMIN_KEY: "short" }, undefined, "ONETAKE_ADMIN_KEY must be 24 or more"],
  [{}, undefined, "REDIS_URL is required"],
  [{}, { providers: { a: { type: "builtin", concurency: 2 } } }, "providers.a.concurency is not a known field"],
  [{}, { providers: {}, voices: { v: { provider: "a", voice: "en" } } }, "voices.v.pricePerMillionChars is required"],
] as const)("names the bad setting (%#)", async ([env, catalogue, message]) => {
  const deployment = new Deployment(env, catalogue);
  onTestFinished(() => deployment.stop());
  const api = deployment.start(["api"]);
  expect(await api.exited).toBe(1);
  await expect.poll(api.output).toContain(message);
});

it("marks its data with a format version, and refuses a newer one without touching it", async () => {
  const server = await startRedis();
  const redis = new Redis(server.url);
  const deployment = new Deployment({ REDIS_URL: server.url });
  onTestFinished(() =>
    deployment
      .stop()
      .then(() => redis.disconnect())
      .then(server.stop),
  );
  await redis.set("onetake:format", 1);
  await (await deployment.api()).stop();
  expect(await redis.get("onetake:format")).toBe("3");

  await redis.multi().flushall().set("onetake:format", 4).exec();
  for (const role of ["api", "worker", "up"]) {
    const started = deployment.start([role]);
    expect(await started.exited).toBe(1);
    await expect.poll(started.output).toContain("format 4, written by a newer Onetake");
  }
  expect(await redis.mget(await redis.keys("*"))).toEqual(["4"]);
});
