/** 200 equal requests at once, through two API processes, are one bill and 200 files. */
import { afterAll, expect, it } from "vitest";
import { startCluster } from "../support/cluster.ts";
import { download, Http, times } from "../support/http.ts";

const COUNT = 200;

const { accounts, deployment, api, worker, caller } = await startCluster(
  afterAll,
  (simulator) => ({ studio: simulator.account("openai") }),
  { timeoutSeconds: 5, maxRetries: 0 },
);
const { studio } = accounts;
const doors = [api, await deployment.api()];
const billsOf = (text) => studio.bills.filter((bill) => bill.text === text).length;

/** Submits them all while the provider holds its reply, and gives the job that buys and the IDs of the others. */
async function rush(text: string) {
  const release = studio.hold();
  const jobs = await times(COUNT, (at) =>
    new Http(doors[at % 2].url, caller.key).submit("speech", { voiceId: "studio", text, reuse: true }),
  );
  await expect.poll(() => billsOf(text)).toBe(1);
  const { jobs: listed } = (await caller.get(`/v1/jobs?limit=${COUNT}`)).body;
  const buyer = listed.find(({ stage, status }) => stage === "running" || status === "Uncertain");
  return { release, buyer, others: jobs.map(({ id }) => id).filter((id) => id !== buyer.id) };
}

async function expectFiles(text: string, ids: string[]) {
  const jobs = await times(ids.length, (at) => caller.final(ids[at]));
  expect(new Set(jobs.map(({ status }) => status))).toEqual(new Set(["Succeeded"]));
  const urls = new Set(jobs.map(({ outputs }) => outputs[0].url.replace(/^.*(?=\/files)/, api.url)));
  const sizes = await Promise.all([...urls].map(async (url) => (await download(url)).length));
  expect([sizes, billsOf(text)]).toEqual([ids.map(() => jobs[0].outputs[0].bytes), 1]);
}

it("holds on the OpenAI route", async () => {
  const replies = await times(COUNT, (at) =>
    new Http(doors[at % 2].url, caller.key).post("/openai/v1/audio/speech", { input: "Shipped.", voice: "studio" }),
  );
  expect(new Set(replies.map(({ status, body }) => status === 200 && body.length > 100))).toEqual(new Set([true]));
  expect(billsOf("Shipped.")).toBe(1);
});

it("holds when the buying job is canceled and late, and an API is killed", async () => {
  const { release, buyer, others } = await rush("Canceled and late.");
  await caller.post(`/v1/jobs/${buyer.id}/cancel`);
  await doors[1].stop("SIGKILL");
  doors[1] = await deployment.api();
  expect((await caller.settled(buyer.id)).status).toBe("Uncertain");
  release();
  await expectFiles("Canceled and late.", [buyer.id, ...others]);
});

it("has exactly one other buy when the buying job fails unbilled", async () => {
  studio.fail("content_refused", { match: "Unbilled." });
  const jobs = await times(COUNT, (at) =>
    new Http(doors[at % 2].url, caller.key).run("speech", { voiceId: "studio", text: "Unbilled.", reuse: true }),
  );
  const succeeded = jobs.filter(({ status }) => status === "Succeeded");
  expect([succeeded.length, succeeded.filter(({ cost }) => cost.charged > 0).length]).toEqual([COUNT - 1, 1]);
  await expectFiles(
    "Unbilled.",
    succeeded.map(({ id }) => id),
  );
});

it("holds when the worker is killed, and the buying job is deleted before another has its file", async () => {
  const { release, buyer, others } = await rush("Deleted.");
  await worker.stop("SIGKILL");
  release();
  expect((await caller.final(buyer.id)).status).toBe("Succeeded");
  expect((await caller.request("DELETE", `/v1/jobs/${buyer.id}`)).status).toBe(200);
  await deployment.worker();
  await expectFiles("Deleted.", others);
});
