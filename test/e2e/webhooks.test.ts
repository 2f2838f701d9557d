import { AddressGuard } from "@onetake/net";
import { serveOnLoopback } from "@onetake/testing/loopback";
import { startRedisProcess } from "@onetake/testing/redis";
import { Webhook } from "standardwebhooks";
import { expect, it, onTestFinished } from "vitest";
import { Http, newCaller, times } from "../support/http.ts";
import { Deployment } from "../support/processes.ts";
import { startReceiver } from "../support/receiver.ts";
import { startService } from "../support/service.ts";

const hello = { text: "Hello.", voiceId: "narrator" };

async function setUp(options?: Parameters<typeof startService>[0]) {
  const [service, receiver] = await Promise.all([startService(options), startReceiver()]);
  onTestFinished(() => receiver.stop().then(() => service.stop()));
  return { service, receiver, caller: await service.caller() };
}

it("signs events so that the standardwebhooks package verifies them, with both secrets for a day after rotation", async () => {
  const { service, receiver, caller } = await setUp();
  const { input, ...receipt } = await caller.run("speech", { ...hello, webhookUrl: receiver.url });
  const verify = (secret: string, at: number) =>
    new Webhook(secret).verify(receiver.requests[at].body, receiver.requests[at].headers);
  const redeliver = async (count: number) => {
    await caller.post(`/v1/jobs/${receipt.id}/redeliver`);
    await expect.poll(() => caller.events(receipt.id, "webhook_delivered")).toHaveLength(count);
  };
  await expect.poll(() => caller.events(receipt.id, "webhook_delivered")).toHaveLength(1);
  const old = (await caller.get("/v1/webhooks/secret")).body.secret;
  expect(verify(old, 0)).toEqual({ type: "job.succeeded", timestamp: receipt.finishedAt, data: receipt });

  const fresh = (await caller.post("/v1/webhooks/secret/rotate")).body.secret;
  await redeliver(2);
  expect(verify(old, 1)).toEqual(verify(fresh, 1));
  service.clock.aheadMs = 25 * 3_600_000;
  await redeliver(3);
  expect(verify(fresh, 2)).toMatchObject({ type: "job.succeeded" });
  expect(() => verify(old, 2)).toThrow("No matching signature");
});

it("records a receiver that is down, slow, or answers 301 or 413, and delivers later, across a restart", async () => {
  const redis = await startRedisProcess();
  const deployment = new Deployment({ REDIS_URL: redis.url });
  const receivers = await times(4, () => startReceiver());
  onTestFinished(
    async () => void (await Promise.all([deployment.stop(), redis.stop(), ...receivers.map((each) => each.stop())])),
  );
  const [api, worker] = await Promise.all([deployment.api(), deployment.worker()]);
  let caller: Http = await newCaller(api.url);
  const submit = async (at: number) => (await caller.run("speech", { ...hello, webhookUrl: receivers[at].url })).id;
  const firstFailures = (ids: string[]) =>
    Promise.all(ids.map(async (id) => (await caller.events(id, "webhook_failed"))[0]));

  [receivers[0].answer, receivers[2].answer, receivers[3].answer] = ["hang", 301, 413];
  await receivers[1].stop();
  const ids = [await submit(0)];
  await expect.poll(() => firstFailures(ids)).toMatchObject([{ message: expect.stringMatching(/time/) }]);
  receivers[0].answer = 500;
  ids.push(...(await Promise.all([1, 2, 3].map(submit))));
  await expect
    .poll(() => firstFailures(ids.slice(1)))
    .toMatchObject([{ message: expect.stringContaining("refused") }, { httpStatus: 301 }, { httpStatus: 413 }]);

  await Promise.all([api.stop("SIGKILL"), worker.stop("SIGKILL")]);
  await redis.restart();
  receivers[1] = await startReceiver(receivers[1].port);
  for (const receiver of receivers) receiver.answer = 204;
  caller = new Http((await Promise.all([deployment.api(), deployment.worker()]))[0].url, caller.key);
  for (const [at, id] of ids.entries()) {
    // A second failure before the restart puts the next try a minute away.
    await expect.poll(() => caller.events(id, "webhook_delivered"), { timeout: 90_000 }).toHaveLength(1);
    const { requests } = receivers[at];
    expect(new Set(requests.map(({ path, headers }) => `${path} ${headers["webhook-id"]}`)).size).toBe(1);
  }
}, 180_000);

it("is not delayed by another receiver that hangs", async () => {
  const { service, receiver, caller } = await setUp({ idle: true });
  const dead = await startReceiver();
  onTestFinished(dead.stop);
  dead.answer = "hang";
  // More events than a worker delivers at once. Canceling makes them without a synthesis each.
  const ids: string[] = [];
  await times(20, async () => {
    while (ids.length < 600) {
      const { id } = await caller.submit("speech", { ...hello, webhookUrl: dead.url });
      ids.push(id);
      await caller.post(`/v1/jobs/${id}/cancel`);
    }
  });
  await service.startWorkers();
  await caller.run("speech", { ...hello, webhookUrl: receiver.url });

  await expect.poll(() => receiver.requests).toHaveLength(1);
  // The first try of the first event is still hanging, so nothing waited for it.
  expect(await caller.events(ids[0], "webhook_failed")).toEqual([]);
  expect(dead.requests.length).toBeLessThan(20);
});

it("refuses a private address at submission, and again on the address dialled", async () => {
  const addresses = { "private.test": ["10.1.2.3"], "turncoat.test": [] as string[] };
  const webhookGuard = new AddressGuard({ allow: [], resolve: async (host) => addresses[host] });
  const { service, receiver, caller } = await setUp({ webhookGuard, idle: true });
  for (const webhookUrl of [receiver.url, "http://private.test/hook"]) {
    const { body } = await caller.post("/v1/jobs/speech", { ...hello, requestId: "r", webhookUrl });
    expect(body).toMatchObject({
      code: "webhook_not_allowed",
      detail: expect.stringContaining("ONETAKE_WEBHOOK_ALLOW"),
    });
  }

  const { id } = await caller.submit("speech", { ...hello, webhookUrl: `http://turncoat.test:${receiver.port}` });
  addresses["turncoat.test"] = ["127.0.0.1"];
  await service.startWorkers();
  await expect
    .poll(() => caller.events(id, "webhook_failed"))
    .toMatchObject([{ message: expect.stringContaining("127.0.0.1") }]);
  expect(receiver.requests).toEqual([]);
});

it("gives up on a receiver that answers 410", async () => {
  const { receiver, caller } = await setUp();
  receiver.answer = 410;
  const { id } = await caller.run("speech", { ...hello, webhookUrl: receiver.url });
  await expect.poll(() => caller.events(id, "webhook_failed")).toMatchObject([{ httpStatus: 410 }]);
  expect((await caller.events(id, "webhook_failed"))[0].retryAt).toBeFalsy();
});

it("waits out a receiver's Retry-After", async () => {
  const { caller } = await setUp();
  const busy = await serveOnLoopback((_, response) => void response.writeHead(429, { "retry-after": "600" }).end());
  onTestFinished(busy.stop);
  const { id } = await caller.run("speech", { ...hello, webhookUrl: busy.url });
  await expect.poll(() => caller.events(id, "webhook_failed")).toHaveLength(1);
  const [{ at, retryAt }] = await caller.events(id, "webhook_failed");
  expect(Date.parse(retryAt) - Date.parse(at)).toBeGreaterThan(599_000);
});

it("erases a deleted job's webhook URL and metadata", async () => {
  const { service, receiver, caller } = await setUp();
  const { id } = await caller.run("speech", {
    ...hello,
    webhookUrl: `${receiver.url}/private`,
    metadata: { a: "private" },
  });
  await expect.poll(() => caller.events(id, "webhook_delivered")).toHaveLength(1);
  const stored = async () => JSON.stringify(await service.ledger.jobs.get(id));
  expect(await stored()).toContain("private");
  await caller.request("DELETE", `/v1/jobs/${id}`);
  expect(await stored()).not.toContain("private");
});
