/** These pin the two places where we lean on how ioredis is made. If an upgrade changes either, they fail. */
import { once } from "node:events";
import { startRedisProcess } from "@onetake/testing/redis";
import { expect, it, onTestFinished, vi } from "vitest";
import { writeEvenWhenFull } from "../src/commands.ts";
import { createRedis, isRedisFull, isRedisOutage } from "../src/connection.ts";
import { RedisHealth } from "../src/health.ts";

async function connect() {
  const server = await startRedisProcess();
  const redis = createRedis(server.url, "fail").on("error", () => undefined);
  onTestFinished(() => {
    redis.disconnect();
    return server.stop();
  });
  await redis.connect();
  return { server, redis };
}

const errorOf = (command: Promise<unknown>) =>
  command.then(
    () => expect.unreachable(),
    (error) => error,
  );

it("sends the commands of one tick in one write, in order", async () => {
  const { redis } = await connect();
  await new Promise(setImmediate);
  const writes = [vi.spyOn(redis.stream, "_write"), vi.spyOn(redis.stream, "_writev")];
  const counts = await Promise.all([redis.incr("n"), redis.incr("n"), redis.incr("n")]);
  expect([counts, writes.flatMap(({ mock }) => mock.calls).length]).toEqual([[1, 2, 3], 1]);
});

it("knows a Redis that is frozen, that dies during a command, that is gone, or that we have left", async () => {
  const { server, redis } = await connect();
  await server.kill("SIGSTOP");
  const frozen = await errorOf(redis.ping());
  const [cut, closed] = [errorOf(redis.ping()), new Promise((resolve) => redis.once("close", resolve))];
  await server.kill("SIGKILL");
  await closed;
  const errors = [frozen, await cut, await errorOf(redis.ping())];
  await server.restart();
  await expect.poll(() => redis.status).toBe("ready");
  redis.disconnect();
  await once(redis, "end");
  errors.push(await errorOf(redis.ping()));
  expect(errors.filter((error) => !isRedisOutage(error) || isRedisFull(error))).toEqual([]);
  expect(new Set(errors.map(({ message }) => message)).size).toBe(4);
});

it("knows a Redis that refuses writes for now, and tells that from a wrong command", async () => {
  const { redis } = await connect();
  await redis.config("SET", "min-replicas-to-write", "1");
  const alone = await errorOf(redis.set("a", "1"));
  await redis.config("SET", "min-replicas-to-write", "0", "maxmemory", "1");
  const [full, wrong] = [await errorOf(redis.set("a", "1")), await errorOf(redis.call("NO-SUCH-COMMAND"))];
  expect([alone, full, wrong].map((error) => [isRedisOutage(error), isRedisFull(error)])).toEqual([
    [true, false],
    [true, true],
    [false, false],
  ]);

  await writeEvenWhenFull(redis, "b", (commands) => commands.add("SADD", "b", "kept"));
  expect([await new RedisHealth(redis).isFull(), await redis.smembers("b")]).toEqual([true, ["kept"]]);
});
