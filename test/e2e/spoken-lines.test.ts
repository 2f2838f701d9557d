/** Audio that comes whole, and does not say its text. */
import { afterAll, describe, expect, it } from "vitest";
import { AUDIO_FAULTS } from "../simulator/faults.ts";
import { startSimulator } from "../simulator/index.ts";
import { tuneIn } from "../support/audio.ts";
import { catalogueOf } from "../support/catalogue.ts";
import { times } from "../support/http.ts";
import { startService } from "../support/service.ts";

const VENDORS = ["openai", "minimax", "elevenlabs", "vbox", "dashscope", "gemini"];
const simulator = await startSimulator();
const accounts = Object.fromEntries(VENDORS.map((type) => [type, simulator.account(type)]));
const [serial, free] = [simulator.account("openai"), simulator.account("openai")];
const { openai } = accounts;
const { catalogue, variables } = catalogueOf({
  ...accounts,
  serial: [serial, { concurrency: 1 }],
  free: [free, { maxRetries: 1 }],
});
catalogue.voices["free"].pricePerMillionChars = 0;
const service = await startService({ catalogue, variables, skipBackoffs: true });
afterAll(() => service.stop().then(simulator.stop));
const { admin } = service;
const caller = await service.caller();

const lineOf = (name) => `This is the ${name} line, and it is long enough for its length to tell.`;
const billsOf = (text, account = openai) => account.bills.filter((bill) => bill.text === text).length;
const speak = (text, more = {}) => caller.run("speech", { text, voiceId: "openai", ...more });
const retry = async ({ id }) => (await caller.post(`/v1/jobs/${id}/retry`), caller.settled(id));

describe.concurrent.for(VENDORS)("from %s", (voiceId) => {
  it.for(AUDIO_FAULTS)("%s audio is noticed, and charged as billed", async (fault, { expect }) => {
    const text = lineOf(fault);
    accounts[voiceId].fail(fault, { match: text });
    const job = await speak(text, { voiceId, format: voiceId === "openai" ? "mp3" : "wav" });
    expect([job.cost.charged, billsOf(text, accounts[voiceId])]).toEqual([job.cost.estimated, 1]);
    if (fault === "long_pause")
      return expect(job.suspect).toEqual([{ time: expect.closeTo(2.2, 0), reason: "long_silence" }]);
    expect(job).toMatchObject({ status: "Failed", error: { code: "bad_audio" }, nextAction: "retry", outputs: [] });
    const [{ replyUrl }] = (await admin.get(`/v1/admin/jobs/${job.id}/evidence`)).body.calls;
    expect((await admin.get(new URL(replyUrl).pathname)).status).toBe(200);
  });
});

describe("bad audio", () => {
  const record = (lines) =>
    caller.run("dialogue", { script: lines.map((line) => `A: ${line}`).join("\n"), voiceMapping: { A: "serial" } });

  it("names its turn, keeps the other lines, and is all that a retry buys", async () => {
    const lines = ["first", "second", "third"].map(lineOf);
    serial.fail("silent", { match: "second" });
    const job = await record(lines);
    expect(job).toMatchObject({ error: { code: "bad_audio", turn: 2 }, progress: { done: 2 } });
    expect(await retry(job)).toMatchObject({ status: "Succeeded", suspect: [] });
    expect(lines.map((line) => billsOf(line, serial))).toEqual([1, 2, 1]);
  });

  it("stops a job at its third line", async () => {
    serial.fail("silent", { match: "Crashed", times: 5 });
    await record(["a", "b", "c", "d", "e"].map((name) => `Crashed ${name}.`));
    expect(serial.bills.filter(({ text }) => text.includes("Crashed"))).toHaveLength(3);
  });

  it("is tried again by itself where that is free, but not for ever", async () => {
    free.fail("silent", { match: "Once" });
    free.fail("silent", { match: "Always", times: Infinity });
    const jobs = await Promise.all(["Once.", "Always."].map((text) => speak(text, { voiceId: "free" })));
    expect(jobs.map(({ error }) => error?.code)).toEqual([undefined, "bad_audio"]);
    expect([billsOf("Once.", free), billsOf("Always.", free)]).toEqual([2, 2]);
  });

  it.for(["REST", "OpenAI"])("breaks off a stream on the %s route, and is given to no later job", async (route) => {
    const text = lineOf(route);
    openai.fail("looped", { match: text });
    const release = openai.holdHalfway();
    const stream = await tuneIn(
      route === "REST"
        ? fetch((await caller.submit("speech", { text, voiceId: "openai" })).streamUrl)
        : fetch(`${service.url}/openai/v1/audio/speech`, {
            method: "POST",
            headers: { authorization: `Bearer ${caller.key}` },
            body: JSON.stringify({ input: text, voice: "openai", response_format: "wav" }),
          }),
    );
    release();
    await expect(stream.whole()).rejects.toThrow();
    expect([(await speak(text, { reuse: true })).status, billsOf(text)]).toEqual(["Succeeded", 2]);
  });

  it("breaks off a dialogue's stream while its later lines are still out", async () => {
    serial.fail("silent", { match: "Hushed" });
    const [releaseBad, releaseLast] = [serial.hold(), accounts.minimax.hold()];
    const voiceMapping = { A: "vbox", B: "serial", C: "minimax" };
    const job = await caller.submit("dialogue", {
      script: `A: ${lineOf("heard")}\nB: Hushed.\nC: Held.`,
      voiceMapping,
    });
    const stream = await tuneIn(fetch(job.streamUrl));
    releaseBad();
    await expect(stream.whole()).rejects.toThrow();
    releaseLast();
    expect(await caller.settled(job.id)).toMatchObject({ error: { turn: 2 }, progress: { done: 2 } });
  });
});

describe("a suspect reading", () => {
  it("is kept by its project and by basedOn, is offered to no other job, and can be retaken", async () => {
    const [plain, odd] = ["plain", "odd"].map(lineOf);
    const record = (more) =>
      caller.run("dialogue", { script: `A: ${plain}\nA: ${odd}`, voiceMapping: { A: "openai" }, ...more });
    openai.fail("long_pause", { match: odd });
    const first = await record({ project: "one" });
    expect(first.suspect).toEqual([{ turn: 2, time: expect.closeTo(6.5, 0), reason: "long_silence" }]);
    expect(first.outputs[0]).not.toHaveProperty("suspect");
    const told = (await caller.post("/v1/tools/get_task", { task_id: first.id })).body;
    expect(told.message).toContain("Turn 2 at 0:06 has a long silence.");

    expect([(await record({ project: "two" })).suspect, billsOf(odd)]).toEqual([[], 2]);
    for (const more of [{ project: "one" }, { basedOn: first.id }])
      expect((await record(more)).suspect).toEqual(first.suspect);
    for (const retake of ["suspect", "suspect", []])
      expect((await record({ project: "one", retake })).suspect).toEqual([]);
    expect([billsOf(plain), billsOf(odd)]).toEqual([1, 3]);
  });

  it("is not reused outside a project", async () => {
    openai.fail("long_pause", { match: "Loose" });
    const jobs = [await speak("Loose.", { reuse: true }), await speak("Loose.", { reuse: true })];
    expect(jobs.map(({ suspect }) => suspect.length)).toEqual([1, 0]);
  });
});

it.for([
  ["silent", 1, undefined, { bad_audio: 1, good: 19 }, 2],
  ["silent", Infinity, undefined, { bad_audio: 20 }, 2],
  ["long_pause", 1, undefined, { suspect: 1, good: 19 }, 2],
  ["long_pause", Infinity, undefined, { suspect: 20 }, 2],
  ["long_pause", Infinity, "shared", { suspect: 20 }, 1],
] as const)("serves 20 jobs that overlap on %s audio, %d times, in the project %s", async (row) => {
  const [fault, count, project, outcomes, bills] = row;
  const text = `Rush ${fault} ${count} ${project}.`;
  openai.fail(fault, { match: text, times: count });
  const release = openai.hold();
  const jobs = await times(20, () => caller.submit("speech", { text, voiceId: "openai", reuse: true, project }));
  release();
  const [seen, ended] = [{}, await times(20, (at) => caller.settled(jobs[at].id))];
  for (const { error, suspect } of ended) {
    const outcome = error?.code ?? (suspect.length > 0 ? "suspect" : "good");
    seen[outcome] = (seen[outcome] ?? 0) + 1;
  }
  expect([seen, billsOf(text), ended.filter(({ cost }) => cost.charged > 0).length]).toEqual([outcomes, bills, bills]);
});
