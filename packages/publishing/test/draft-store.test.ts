import { createRedis } from "@onetake/redis";
import { startRedis } from "@onetake/testing/redis";
import { afterAll, expect, it } from "vitest";
import { approve, supersede } from "../src/draft.ts";
import { DraftStore } from "../src/draft-store.ts";

const server = await startRedis();
const redis = createRedis(server.url, "wait");
await redis.connect();
afterAll(() => (redis.disconnect(), server.stop()));
/** Runs once a job has been read as whole, and before the draft is written. */
let meanwhile = async (): Promise<unknown> => undefined;
const drafts = new DraftStore(redis, Date.now, {
  async versionWithFiles(key) {
    const version = await redis.hget(key, "version");
    await meanwhile();
    return version === "deleted" ? undefined : { key, version };
  },
  countErasure: async () => undefined,
});

const made = (id) => ({
  id,
  tenant: "a:b",
  channel: "show",
  revision: 0,
  approvals: 0,
  images: [],
  title: '夜话 "/\u2028',
});

it("counts ten approvals at once as one", async () => {
  await drafts.changeAll(["one"], () => [made("one")]);
  await Promise.all(Array.from({ length: 10 }, () => drafts.change("one", approve)));
  expect(await drafts.list({ tenant: "a:b", state: "approved" }, { limit: 9 })).toMatchObject([
    { approvals: 1, revision: 2 },
  ]);
  expect(await drafts.count({ state: "waiting" })).toBe(0);
});

it("lets only one of two edits at once replace a draft", async () => {
  await drafts.changeAll(["old"], () => [made("old")]);
  const edit = (id) => drafts.changeAll([id, "old"], ([, old]) => [made(id), supersede(old, id)]);
  const outcomes = await Promise.allSettled([edit("first"), edit("second")]);
  expect(outcomes.map(({ status }) => status)).toEqual(["fulfilled", "rejected"]);
  expect(await drafts.list({ state: "waiting" }, { limit: 9 })).toMatchObject([{ id: "first" }]);
});

it("neither publishes nor takes the file of a job that is deleted just before the write", async () => {
  const withAudio = (id) => ({ ...made(id), audio: { jobId: "job" } });
  await redis.hset("job", "version", "whole");
  await drafts.changeAll(["episode"], () => [withAudio("episode")]);
  meanwhile = () => redis.hset("job", "version", "deleted");
  const post = { url: "", publishedAt: "" };
  for (const write of [
    () => drafts.change("episode", (draft) => ({ ...draft, post })),
    () => drafts.changeAll(["late"], () => [withAudio("late")]),
  ]) {
    await redis.hset("job", "version", "whole");
    await expect(write()).rejects.toThrow("was deleted");
  }
});
