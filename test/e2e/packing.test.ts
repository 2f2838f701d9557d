import { afterAll, expect, it } from "vitest";
import { startSimulator } from "../simulator/index.ts";
import { catalogueOf } from "../support/catalogue.ts";
import { download } from "../support/http.ts";
import { startReceiver } from "../support/receiver.ts";
import { startService } from "../support/service.ts";

const [simulator, receiver] = await Promise.all([startSimulator(), startReceiver()]);
const studio = simulator.account("openai");
const service = await startService(catalogueOf({ studio }));
afterAll(() => Promise.all([service.stop(), simulator.stop(), receiver.stop()]));
const caller = await service.caller();

const line = { voiceId: "studio", text: "Tabs\tand\nbreaks, 中文 and \u2028 stay." };

/** Gives the job's receipt and history as they were before. */
async function pack(id: string) {
  const before = [await caller.job(id), await caller.events(id)];
  service.clock.aheadMs += 10_000;
  await service.ledger.packer.packDue(100);
  await expect.poll(() => service.redis.hkeys(`onetake:job:${id}`)).toHaveLength(2);
  expect(await service.redis.exists(`onetake:events:${id}`)).toBe(0);
  return before;
}

it("gives a packed job's receipt, history, replay and retake as before", async () => {
  const request = { ...line, requestId: "packed", metadata: { "a\tb": "c\nd" } };
  const { id } = await caller.run("speech", request);
  const [receipt, events] = await pack(id);
  expect([await caller.job(id), await caller.events(id)]).toEqual([receipt, events]);
  expect((await caller.get("/v1/jobs?requestId=packed")).body.jobs).toEqual([receipt]);
  expect(await caller.submit("speech", request)).toEqual(receipt);
  expect(await caller.run("speech", { ...line, basedOn: id })).toMatchObject({ cost: { charged: 0 } });
});

it("unpacks a job that is retried or redelivered, with its whole history, and packs it again", async () => {
  studio.fail("bad_request");
  const { id } = await caller.run("speech", { ...line, webhookUrl: receiver.url });
  for (const [delivered, action] of [
    [1, "retry"],
    [2, "redeliver"],
  ] as const) {
    await expect.poll(() => caller.events(id, "webhook_delivered")).toHaveLength(delivered);
    const [, events] = await pack(id);
    await caller.post(`/v1/jobs/${id}/${action}`);
    expect((await caller.events(id)).slice(0, events.length)).toEqual(events);
  }
  await expect.poll(() => receiver.requests).toHaveLength(3);
  expect(receiver.requests[2].body).toBe(receiver.requests[1].body);
  expect(await caller.job(id)).toMatchObject({ status: "Succeeded", input: line });
});

it("erases a packed job", async () => {
  const { id, outputs } = await caller.run("speech", line);
  await pack(id);
  await caller.request("DELETE", `/v1/jobs/${id}`);
  expect(await service.redis.hkeys(`onetake:job:${id}`)).toEqual(expect.not.arrayContaining(["packed"]));
  expect((await service.ledger.jobs.load(id, "all")).calls.size).toBe(0);
  await expect(download(outputs[0].url)).rejects.toThrow("404");
  const [receipt, events] = await pack(id);
  expect([receipt.input, events.map(({ type }) => type)]).toEqual([
    null,
    ["admitted", "sent", "received", "succeeded", "deleted"],
  ]);
});
