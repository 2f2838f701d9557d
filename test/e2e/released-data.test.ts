/** Data stored by a release opens whole, and its open jobs carry on. `release/capture.ts` made the data. */
import { Webhook } from "standardwebhooks";
import { afterAll, describe, expect, it } from "vitest";
import { openAccounts, PUBLIC_URL } from "../release/accounts.ts";
import { factsOf, openReleased } from "../release/open.ts";
import { startSimulator } from "../simulator/index.ts";
import { picture } from "../simulator/media.ts";
import { json } from "../simulator/protocol.ts";
import { Http } from "../support/http.ts";
import { startReceiver } from "../support/receiver.ts";

const { receiverUrl, webhookSecret, usage, jobs } = factsOf(1);
const names = Object.keys(jobs);

const [simulator, receiver] = await Promise.all([startSimulator(), startReceiver()]);
const { accounts, ...settings } = openAccounts(simulator);
const { service, expectWholeFiles } = await openReleased(1, { ...settings, publicUrl: PUBLIC_URL });
afterAll(() => Promise.all([service.stop(), simulator.stop(), receiver.stop()]));

const idOf = (name) => jobs[name].receipt.id;
const callerOf = (name) => new Http(service.url, jobs[name].key);
const caller = callerOf("speech");
const bought = () => accounts.studio.bills.splice(0).map(({ text }) => text);

describe("before any worker runs", () => {
  it.for(names)("%s has its receipt, history and files, and a replay finds it", async (name) => {
    const { kind, request, receipt, events } = jobs[name];
    expect(await callerOf(name).submit(kind, request)).toMatchObject(receipt);
    expect(await caller.events(receipt.id)).toEqual(events);
    await expectWholeFiles(receipt);
  });

  it("has its usage and budgets", async () => {
    expect((await service.admin.get("/v1/usage")).body).toMatchObject(usage);
  });

  it("holds packed jobs and unpacked ones", async () => {
    const isPacked = (name) => service.redis.hexists(`onetake:job:${idOf(name)}`, "packed");
    expect([await isPacked("dialogue"), await isPacked("long")]).toEqual([1, 0]);
  });

  it("signs every job, and then finds each by its words", async () => {
    service.clock.aheadMs += 11_000;
    expect(await service.ledger.signer.signDue(100)).toBe(await service.redis.hlen("onetake:signatures"));
    service.clock.aheadMs -= 11_000;
    for (const { receipt } of Object.values<{ receipt: { id: string; requestId: string } }>(jobs)) {
      expect(await service.redis.hexists("onetake:signatures", receipt.id)).toBe(1);
      const { body } = await service.admin.get(`/v1/admin/jobs?search=${encodeURIComponent(receipt.requestId)}`);
      expect(body.jobs.map(({ id }) => id)).toContain(receipt.id);
    }
  });
});

describe("with workers", () => {
  it("carries on each open job, and buys only the one that was never sent", async () => {
    // The receiver has another port now, and this simulator has not heard of the task.
    const key = `onetake:job:${idOf("webhook")}`;
    await service.redis.hset(key, "job", (await service.redis.hget(key, "job")).replace(receiverUrl, receiver.url));
    const id = jobs.task.events.find(({ type }) => type === "accepted").traceId;
    const output = accounts.tasks.publish("task", await picture(1024, 1024, "png"), "image/png");
    accounts.tasks.api.routes.unshift({
      method: "GET",
      path: new RegExp(`^/v1/predictions/${id}$`),
      answer: () => json({ id, status: "succeeded", output }),
    });
    await service.startWorkers();

    for (const name of ["queued", "joining", "task"]) {
      const receipt = await caller.settled(idOf(name));
      expect(receipt).toMatchObject({ status: "Succeeded", cost: { charged: receipt.cost.estimated } });
      await expectWholeFiles(receipt);
    }
    expect(await caller.settled(idOf("sending"))).toMatchObject({ status: "Uncertain" });
    await expect.poll(() => caller.events(idOf("checking"), "checked")).toHaveLength(1);
    await expect.poll(() => receiver.requests).toHaveLength(1);
    const [{ body, headers }] = receiver.requests;
    expect(new Webhook(webhookSecret).verify(body, headers)).toMatchObject({ data: { id: idOf("webhook") } });
    expect([bought(), accounts.tasks.bills]).toEqual([["queued"], []]);
  });

  it("takes each decision that a job was waiting for", async () => {
    for (const name of ["approval", "review"]) await service.admin.post(`/v1/admin/jobs/${idOf(name)}/approve`);
    await caller.post(`/v1/jobs/${idOf("failed")}/retry`);
    await caller.post(`/v1/jobs/${idOf("uncertain")}/recover`, { action: "resend", confirmExecution: "uncertain" });
    for (const name of ["approval", "review", "failed", "uncertain"]) {
      expect((await caller.settled(idOf(name))).status, name).toBe("Succeeded");
    }
    expect(bought().sort()).toEqual(["approval", "failed", "uncertain"]);
  });

  it("reuses the calls of a stored job", async () => {
    const { script, voiceMapping } = jobs.dialogue.request;
    const edit = { script: `${script}\n【旁白】New.`, voiceMapping, basedOn: idOf("dialogue") };
    expect((await caller.run("dialogue", edit)).status).toBe("Succeeded");
    const retitled = { prompt: "书", model: "poster", title: "第二集", basedOn: idOf("titled") };
    expect((await caller.run("image", retitled)).status).toBe("Succeeded");
    expect([bought(), accounts.poster.bills]).toEqual([["New."], []]);
  });
});
