import { Ledger } from "@onetake/ledger";
import { afterAll, describe, expect, it, vi } from "vitest";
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

describe("a search", () => {
  const signatureOf = (id: string) => service.redis.hget("onetake:signatures", id);
  async function sign() {
    service.clock.aheadMs += 11_000;
    while ((await service.ledger.signer.signDue(500)) > 0);
  }
  async function find(query: Record<string, string>) {
    const ids: string[] = [];
    for (let cursor = ""; cursor !== null;) {
      const { body } = await service.admin.get(`/v1/admin/jobs?${new URLSearchParams({ ...query, cursor })}`);
      ids.push(...body.jobs.map(({ id }) => id));
      cursor = body.nextCursor;
    }
    return ids;
  }

  it("finds any part of a job's text, in any case or width, with or without its signature", async () => {
    const text = "Ｌighthouse №7: 灯塔a退休了。ΟΔΟΣ Straße ｶﾞｲﾄﾞ 🌊𠮷x 등대";
    const request = { ...line, text, requestId: "Order-77", metadata: { customer: "Zoë Q" }, project: "灯" };
    const { id } = await caller.run("speech", request);
    const letters = [..."lighthouse no7: 灯塔a退休了。οδος straße ガイド 🌊𠮷x 등대"];
    const parts = letters.flatMap((_, at) => [1, 2, 3, 5].map((length) => letters.slice(at, at + length).join("")));
    const others = ["ＯＲＤＥＲ-77 退休", "ZOË", id.slice(-9), `${id.slice(0, 12)} house`];
    for (const searches of [others, [...others, ...parts.filter((part) => part.trim())]]) {
      for (const search of searches) expect(await find({ search, limit: "200" }), search).toContain(id);
      expect(await find({ search: "lighthouse 塔灯" })).toEqual([]);
      expect(await find({ search: "灯塔", tenant: caller.tenant, project: "灯" })).toEqual([id]);
      expect(await find({ "metadata.customer": "Zoë Q" })).toEqual([id]);
      await sign();
      expect(await signatureOf(id)).toBeTruthy();
    }
  });

  it("keeps nothing of an erased job's text, even if the job was being signed", async () => {
    const { jobs } = service.ledger;
    const { id } = await caller.run("speech", { ...line, text: "A secret rendezvous.", requestId: "zip" });
    const stale = await jobs.getWithVersion(id);
    await sign();
    await caller.request("DELETE", `/v1/jobs/${id}`);
    // Its requestId is one run of three letters, which no random ID can hold.
    expect(await signatureOf(id)).toHaveLength(2);

    const signer = new Ledger(service.redis, { meters: service.meters, timeZone: "UTC", now: service.clock.now });
    vi.spyOn(signer.retention, "nextFor").mockResolvedValue([id]);
    vi.spyOn(signer.jobs, "getWithVersion").mockResolvedValueOnce(stale);
    await signer.signer.signDue(1);
    expect(await signatureOf(id)).toHaveLength(2);
    expect([await find({ search: "rendezvous" }), await find({ search: "zip" })]).toEqual([[], [id]]);
  });

  it("reads few of the jobs that lack the word, and pages through those that have it", async () => {
    const held = await service.caller({ approveAbove: 0 });
    const ids: string[] = [];
    for (const first of [0, 600]) {
      const jobs = Array.from({ length: 600 }, (_, at) => {
        const [requestId, text] = [`n${first + at}`, `Line ${at} is ${(first + at) % 10 ? "plain" : "peculiar"}.`];
        return { kind: "speech", ...line, text, requestId, confirmExecution: requestId };
      });
      ids.push(...(await held.post("/v1/jobs/batch", { jobs })).body.results.map(({ id }) => id));
    }
    await sign();
    const peculiar = ids.filter((_, at) => at % 10 === 0).sort();
    for (const limit of ["7", "51", "200"])
      expect((await find({ search: "peculiar", limit })).reverse()).toEqual(peculiar);
    const reads = vi.spyOn(service.ledger.jobs, "get");
    expect(await find({ search: "n0 peculiar", limit: "200" })).toEqual([ids[0]]);
    expect(reads.mock.calls.length).toBeLessThan(200);
  });
});
