import { Onetake } from "@onetake/client";
import { fallBack } from "@onetake/ledger";
import { afterAll, describe, it } from "vitest";
import { startSimulator } from "../simulator/index.ts";
import { decode } from "../support/audio.ts";
import { catalogueOf } from "../support/catalogue.ts";
import { download, times } from "../support/http.ts";
import { startService } from "../support/service.ts";

const NAMES = ["down", "broke", "midway", "off", "long", "both", "painter", "half", "chosen"];

const simulator = await startSimulator();
const firsts = Object.fromEntries(NAMES.map((name) => [name, simulator.account("openai")]));
const spare = simulator.account("minimax");
const [short, ailing] = [simulator.account("dashscope"), simulator.account("minimax")];
const entries = Object.entries(firsts).map(([name, account]) => [
  name,
  [account, { maxRetries: 0, lateReplySeconds: 0 }],
]);
const { catalogue, variables } = catalogueOf({
  ...Object.fromEntries(entries),
  spare: [spare, { concurrency: 16 }],
  short,
  ailing,
});
for (const name of NAMES) catalogue.voices[name].fallback = { long: "short", both: "ailing" }[name] ?? "spare";
catalogue.imageModels["painter"].fallback = "spare";
const service = await startService({ catalogue, variables });
afterAll(() => service.stop().then(simulator.stop));

const switchTo = (name, enabled) => service.admin.request("PUT", `/v1/admin/providers/${name}`, { enabled });
const scriptOf = (word, turns) => Array.from({ length: turns }, (_, at) => `A: ${word} ${at}.`).join("\n");
const codesOf = ({ warnings }) => warnings.map(({ code }) => code);

describe.concurrent("fallback", () => {
  it("finishes 100 queued jobs when their provider is down, and moves none that is in doubt", async ({ expect }) => {
    const caller = await service.caller();
    firsts.down.fail("reset_after", { match: "Doubtful" });
    firsts.down.fail("overloaded", { times: Infinity });
    const texts = ["Doubtful", ...Array(100).fill("Queued")];
    const jobs = texts.map((text, at) => ({ kind: "speech", requestId: `${at}`, voiceId: "down", text }));
    const submitted = await new Onetake({ url: service.url, key: caller.key! }).submitAll(jobs);
    const [doubtful, ...queued] = await times(101, (at) => caller.final(submitted[at].id));
    expect([doubtful.status, codesOf(doubtful)]).toEqual(["Uncertain", []]);
    expect(new Set(queued.map((job) => `${job.status} ${job.outputs[0]?.voiceVersion} ${codesOf(job)}`))).toEqual(
      new Set(["Succeeded spare fell_back"]),
    );
    expect(spare.bills.filter(({ text }) => texts.includes(text)).map(({ text }) => text)).toEqual(texts.slice(1));
    // The doubtful job keeps its own price reserved, and no longer the fallback's.
    expect((await caller.get("/v1/usage")).body.total).toMatchObject({ charged: 0.036, reserved: 0.00012 });
  });

  it("gives a reading to a line that gained a repeat, because its job moved meanwhile", async ({ expect }) => {
    const { ledger, storage } = service;
    const caller = await service.caller();
    const runAt = new Date(Date.now() + 86_400_000).toISOString();
    const dialogue = { script: "A: Twice.\nB: Twice.", voiceMapping: { A: "spare", B: "half" }, reuse: true, runAt };
    const { id } = await caller.submit("dialogue", dialogue);
    const seen = await ledger.jobs.load(id, 0);
    await caller.run("dialogue", { script: "A: Twice.", voiceMapping: { A: "spare" } });
    await ledger.jobs.change(id, "all", (edit) => fallBack(edit, "is down"));

    await ledger.reuser.serve({ storage, catalogue: { otherNames: () => [] } }, seen, seen.calls.get(0));
    expect((await ledger.jobs.calls(id)).map(({ state }) => state)).toEqual(["done", "done"]);
  });

  it("moves a dialogue whole, streams it from there, and keeps its retake there", async ({ expect }) => {
    const caller = await service.caller();
    firsts.broke.fail("no_credit", { times: Infinity });
    const dialogue = { script: scriptOf("Whole", 12), voiceMapping: { A: "broke" } };
    const { id, streamUrl } = await caller.submit("dialogue", dialogue);
    const heard = await decode(await download(streamUrl));
    const job = await caller.job(id);
    expect([job.outputs[0].voiceVersion, job.warnings[0].message]).toEqual([
      "spare",
      expect.stringContaining("out of credit"),
    ]);
    expect(heard.seconds).toBeCloseTo(job.outputs[0].duration, 1);
    firsts.broke.heal();
    const retake = await caller.run("dialogue", {
      ...dialogue,
      script: `${dialogue.script}\nA: One more.`,
      basedOn: id,
    });
    expect([retake.outputs[0].voiceVersion, retake.cost.charged, codesOf(retake), firsts.broke.bills]).toEqual([
      "spare",
      0.00054,
      ["fell_back"],
      [],
    ]);
  });

  it("does not move a dialogue of which a line is bought", async ({ expect }) => {
    const caller = await service.caller();
    const release = firsts.midway.hold();
    firsts.midway.fail("no_credit", { match: "Half 1", times: Infinity });
    const { id } = await caller.submit("dialogue", { script: scriptOf("Half", 2), voiceMapping: { A: "midway" } });
    await expect
      .poll(async () => [(await caller.events(id, "attempt_failed")).length > 0, firsts.midway.bills.length])
      .toEqual([true, 1]);
    release();
    expect(await caller.settled(id)).toMatchObject({
      status: "Failed",
      error: { code: "provider_quota" },
      warnings: [],
    });
    expect(spare.bills.filter(({ text }) => text.startsWith("Half"))).toEqual([]);
  });

  it("quotes, caps and holds a job at the dearer price, but only for a key that may use both", async ({ expect }) => {
    const request = { requestId: "dear", voiceId: "off", text: "Ten chars." };
    const quote = async (policy) => (await (await service.caller(policy)).post("/v1/jobs/speech", request)).body;
    expect((await quote({})).cost.estimated).toBe(0.0006);
    expect((await quote({ approveAbove: 0.0003 })).needsApproval).toBe(true);
    expect((await quote({ budget: { period: "day", maxCost: 0.0003 } })).code).toBe("budget_exceeded");
    expect((await quote({ voices: ["off"] })).cost.estimated).toBe(0.00015);

    const caller = await service.caller();
    expect((await caller.run("speech", request)).cost.charged).toBe(0.00015);
    expect((await caller.get("/v1/usage")).body.total).toMatchObject({ charged: 0.00015, reserved: 0 });
    await switchTo("off", false);
    expect((await quote({ voices: ["off"] })).code).toBe("disabled");
    expect((await caller.run("speech", { ...request, requestId: "moved" })).warnings[0].message).toContain(
      "switched off",
    );
  });

  it("splits a text anew for a fallback that takes shorter ones", async ({ expect }) => {
    await switchTo("long", false);
    const job = await (
      await service.caller()
    ).run("speech", { voiceId: "long", text: "A sentence of some length. ".repeat(30) });
    expect([job.status, job.progress, short.bills.filter(({ text }) => text.includes("length")).length]).toEqual([
      "Succeeded",
      { done: 3, total: 3 },
      3,
    ]);
  });

  it("waits while both are off, and moves when the fallback is on again", async ({ expect }) => {
    const caller = await service.caller({ approveAbove: 0 });
    const { id } = await caller.submit("speech", { voiceId: "both", text: "Patience." });
    await Promise.all([switchTo("both", false), switchTo("ailing", false)]);
    await service.admin.post(`/v1/admin/jobs/${id}/approve`);
    await expect.poll(async () => (await service.ledger.jobs.get(id)).job.parked).toBe(1);
    await switchTo("ailing", true);
    expect((await caller.settled(id)).outputs[0].voiceVersion).toBe("ailing");
    expect(await service.ledger.parked.count({ provider: "both", medium: "tts" })).toBe(0);
  });

  it("moves a dialogue before it buys the line of a voice whose provider is well", async ({ expect }) => {
    await switchTo("half", false);
    const request = { script: "A: First, the well one.\nB: Then the other.", voiceMapping: { A: "short", B: "half" } };
    const job = await (await service.caller()).run("dialogue", request);
    expect([job.status, job.outputs[0].voiceVersion]).toEqual(["Succeeded", "short, spare"]);
  });

  it("obeys a retake that changes from a voice to one whose fallback it is", async ({ expect }) => {
    const caller = await service.caller();
    const { id } = await caller.run("speech", { voiceId: "spare", text: "By choice." });
    const retake = await caller.run("speech", { voiceId: "chosen", text: "By choice.", basedOn: id });
    expect([retake.outputs[0].voiceVersion, retake.warnings]).toEqual(["chosen", []]);
  });

  it("gives the size that was asked for, from a model that does not make it", async ({ expect }) => {
    firsts.painter.fail("no_credit");
    const job = await (
      await service.caller()
    ).run("image", { model: "painter", prompt: "a pier", width: 2400, height: 800 });
    expect([job.outputs[0].width, job.outputs[0].height, codesOf(job), job.cost.charged]).toEqual([
      2400,
      800,
      ["fell_back"],
      0.0035,
    ]);
  });
});
