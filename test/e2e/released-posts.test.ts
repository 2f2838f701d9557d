/** Open publishing jobs, as the release of format 2 left them. `release/capture-posts.ts` made them. */
import { afterAll, expect, it } from "vitest";
import { factsOf, openReleased } from "../release/open.ts";
import { Http } from "../support/http.ts";

const { key, jobs } = factsOf("2-posts");
// The jobs were left open by a WordPress that never answered. Here each channel is a podcast, which needs no server.
const about = { title: "夜话", description: "关于夜晚", language: "zh", category: "Arts", ownerEmail: "a@example.com" };
const show = { type: "podcast", tenant: "书店", ...about };
const catalogue = { providers: { builtin: { type: "builtin" } }, channels: { show, blog: show, quick: show } };
const { service } = await openReleased("2-posts", { catalogue });
afterAll(service.stop);
const caller = new Http(service.url, key);

it("ends each job, whatever its state was, and leaves nothing parked", async () => {
  await service.startWorkers();
  await service.admin.post(`/v1/admin/jobs/${jobs.held}/approve`);
  const { requestId, status } = await caller.job(jobs.uncertain);
  expect(status).toBe("Uncertain");
  await caller.post(`/v1/jobs/${jobs.uncertain}/recover`, { action: "resend", confirmExecution: requestId });
  for (const id of Object.values<string>(jobs))
    expect(await caller.settled(id)).toMatchObject({ status: "Succeeded", progress: { done: 1, total: 1 } });
  const { drafts } = (await caller.get("/v1/drafts")).body;
  expect(drafts.map(({ title, status }) => `${title} ${status}`).sort()).toEqual([
    "Renamed draft",
    ...["parked", "queued", "sending", "uncertain"].map((title) => `${title} published`),
  ]);
  expect((await service.admin.get("/v1/admin/providers")).body.missing).toEqual([]);
});

it("takes the words from a replaced draft, and from that of a deleted job", async () => {
  await expect.poll(async () => String(await service.redis.hvals("onetake:drafts"))).not.toContain("Private");
});
