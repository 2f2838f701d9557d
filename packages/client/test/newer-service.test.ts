import { serveOnLoopback } from "@onetake/testing/loopback";
import { Webhook } from "standardwebhooks";
import { expect, it, onTestFinished } from "vitest";
import { Onetake, Receipt, verifyWebhook } from "../src/index.ts";

/** A client of a service that gives every request this answer. */
async function clientOf(reply, status = 200) {
  const paths = [];
  const server = await serveOnLoopback(({ url }, response) => {
    paths.push(url);
    response.writeHead(status).end(JSON.stringify(reply));
  });
  onTestFinished(server.stop);
  return Object.assign(new Onetake({ url: server.url, key: "otk_test" }), { paths });
}

const receipt = {
  id: "job_1",
  requestId: "one",
  kind: "video",
  tenant: "",
  customer: null,
  runAt: null,
  project: null,
  revision: 1,
  status: "Paused",
  stage: "rendering",
  nextAction: "resume",
  settlesBy: null,
  suspect: [],
  progress: { done: 0, total: 1, frames: 24 },
  queuePosition: null,
  streamUrl: null,
  outputs: [{ url: "u", mediaType: "video/mp4", bytes: 1, sha256: "s", frameRate: 24 }],
  error: { code: "too_dark", layer: "camera", message: "Dark.", cause: "night" },
  warnings: [{ code: "shaky", message: "Shaky." }],
  cost: { currency: "USD", estimated: 1, charged: 0, saved: 0, tax: 0.2 },
  input: {},
  metadata: {},
  createdAt: "2030-01-01T00:00:00Z",
  finishedAt: null,
  expiredAt: null,
  director: "Ana",
};
const problem = {
  type: "about:blank",
  title: "New",
  status: 409,
  code: "new_code",
  detail: "It is new.",
  hint: "Wait.",
};
const request = { kind: "speech", requestId: "one", text: "Hi.", voiceId: "narrator" };

it("takes a receipt's unknown kind, status, codes and fields, wherever it stands", async () => {
  const client = await clientOf(receipt);
  expect([await client.get("job_1"), await client.run(request)]).toEqual([receipt, receipt]);
  const page = { jobs: [receipt], nextCursor: null, total: 1 };
  expect(await (await clientOf(page)).list()).toEqual(page);
  const results = [receipt, { problem }];
  expect(await (await clientOf({ results })).submitAll([request, request])).toEqual(results);
});

it("takes unknown events in a history", async () => {
  const events = [{ at: "now", type: "rendered", frames: 24 }];
  expect(await (await clientOf({ events })).events("job_1")).toEqual(events);
});

it("takes a policy that the service itself would check strictly", async () => {
  const policy = { kinds: ["video"], budget: { period: "year", maxFrames: 1 } };
  const keys = [{ id: "k", tenant: "t", name: "n", hint: "h", createdAt: "now", revokedAt: null, ...policy }];
  expect(await (await clientOf({ keys })).listKeys()).toEqual(keys);
});

it("carries a refusal with an unknown code", async () => {
  await expect((await clientOf(problem, 409)).get("job_1")).rejects.toMatchObject({ message: "It is new.", problem });
});

it("verifies a webhook of an unknown type", () => {
  const secret = `whsec_${btoa("a secret for this test")}`;
  const event = { type: "job.paused", timestamp: "now", data: receipt, attempt: 2 };
  const [body, now] = [JSON.stringify(event), new Date()];
  const headers = {
    "webhook-id": "one",
    "webhook-timestamp": `${Math.floor(now.getTime() / 1000)}`,
    "webhook-signature": new Webhook(secret).sign("one", now, body),
  };
  expect(verifyWebhook(secret, body, headers)).toEqual(event);
});

it("fills in what an older service leaves out", async () => {
  const client = await clientOf({
    ...receipt,
    tenant: undefined,
    project: undefined,
    cost: { ...receipt.cost, saved: undefined },
  });
  expect(await client.get("job_1")).toEqual(receipt);
});

it("still refuses a missing field, a wrong type and a batch of the wrong length", async () => {
  for (const change of [{ status: undefined }, { status: 3 }, { outputs: [{}] }])
    await expect((await clientOf({ ...receipt, ...change })).get("job_1")).rejects.toThrow("cannot read");
  await expect((await clientOf({ results: [] })).submitAll([request])).rejects.toThrow("cannot read");
});

it("keeps a schema that is passed to `request` exact", async () => {
  const client = await clientOf(receipt);
  await client.get("job_1");
  await expect(client.request("GET", "/v1/jobs/job_1", Receipt)).rejects.toThrow("cannot read");
});

it("lists projects, and the jobs of one", async () => {
  const projects = [{ name: "第一集", jobs: 2, kind: "video", lastJobId: "job_1", updatedAt: "now" }];
  const client = await clientOf({ projects, jobs: [], nextCursor: null });
  expect((await client.projects({ cursor: "a&b", limit: 1 })).projects).toEqual(projects);
  await client.list({ project: "a/b" });
  expect(client.paths).toEqual(["/v1/projects?cursor=a%26b&limit=1", "/v1/jobs?project=a%2Fb"]);
});
