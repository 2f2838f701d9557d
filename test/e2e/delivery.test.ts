import { afterAll, expect, it } from "vitest";
import { startSimulator } from "../simulator/index.ts";
import { catalogueOf } from "../support/catalogue.ts";
import { download } from "../support/http.ts";
import { startService } from "../support/service.ts";

const simulator = await startSimulator();
const accounts = Object.fromEntries(
  ["minimax", "openai", "elevenlabs", "vbox", "dashscope", "gemini"].map((type) => [
    type,
    simulator.account(type, { secondsPerChar: 0.1 }),
  ]),
);
const { catalogue, variables } = catalogueOf(accounts);
catalogue.voices["openai"].model = "gpt-4o-mini-tts";
catalogue.voices["v4"] = { ...catalogue.voices["elevenlabs"], model: "eleven_v4" };
catalogue.voices["slow-v3"] = { ...catalogue.voices["elevenlabs"], model: "eleven_v3", options: { speed: 0.8 } };
catalogue.voices["dashscope"].model = "cosyvoice-v3-flash";
catalogue.voices["gemini"].voice = "voice_8f3k2";
const service = await startService({ catalogue, variables });
afterAll(() => service.stop().then(simulator.stop));
const caller = await service.caller();
const text = "SQL, not NoSQL, 在重庆。";
const pronunciations = { SQL: "sequel", 重庆: "崇庆", unused: "never" };

it.for([
  [
    "minimax",
    { speed: 1.5, emotion: "悲伤", pronunciations },
    { text, voice_setting: { speed: 1.5, emotion: "sad" }, pronunciation_dict: { tone: ["SQL/sequel", "重庆/崇庆"] } },
  ],
  [
    "openai",
    { speed: 3, instructions: "Whisper.", pronunciations },
    { input: "sequel, not NoSQL, 在崇庆。", speed: 3, instructions: "Whisper." },
  ],
  ["elevenlabs", { speed: 0.8 }, { voice_settings: { speed: 0.8 } }],
  ["dashscope", { instructions: "请用四川话说" }, { input: { instruction: "请用四川话说" } }],
  ["gemini", {}, { generationConfig: { speechConfig: { voiceConfig: { voice: "voice_8f3k2" } } } }],
])("passes on to %s what it takes", async ([voiceId, delivery, sent]) => {
  expect(await caller.run("speech", { text, voiceId, ...delivery })).toMatchObject({ status: "Succeeded" });
  expect(accounts[voiceId].bodies.at(-1)).toMatchObject(sent);
});

it.for([
  ["v4", 0.8, 2.5],
  ["slow-v3", 1, 2.5],
  ["slow-v3", 0.25, 10],
])("applies the speed that ElevenLabs would ignore: %s at %d", async ([voiceId, speed, seconds]) => {
  const { outputs } = await caller.run("speech", { text, voiceId, speed });
  expect(outputs[0].duration / seconds).toBeCloseTo(1, 1);
});

it("changes the speed itself where the provider cannot, and does so again for free", async () => {
  const fast = await caller.run("speech", { text, voiceId: "vbox", speed: 2 });
  const slow = await caller.run("speech", { text, voiceId: "vbox", speed: 0.4, basedOn: fast.id });
  expect([fast, slow].map(({ outputs }) => outputs[0].duration)).toEqual([expect.closeTo(1, 1), expect.closeTo(5, 0)]);
  expect([slow.cost.charged, accounts.vbox.bills.length]).toEqual([0, 1]);
});

it("buys only the lines that a new pronunciation touches, and subtitles the written words", async () => {
  const dialogue = { script: "A: Hello.\nA: I like SQL.", voiceMapping: { A: "elevenlabs" } };
  const first = await caller.run("dialogue", dialogue);
  const before = accounts.elevenlabs.bills.length;
  const { outputs } = await caller.run("dialogue", { ...dialogue, pronunciations, basedOn: first.id });
  expect(accounts.elevenlabs.bills.slice(before).map((bill) => bill.text)).toEqual(["I like sequel."]);
  expect(String(await download(outputs[1].url))).toContain("I like SQL.");
});

it("refuses what a voice cannot do, and lists what it can", async () => {
  const refusal = async (fields) =>
    (await caller.post("/v1/jobs/speech", { requestId: "no", text, ...fields })).body.detail;
  expect(await refusal({ voiceId: "vbox", emotion: "sad", instructions: "Shout." })).toMatch(
    /emotion is not taken.*instructions is not taken/,
  );
  expect(await refusal({ voiceId: "minimax", emotion: "smug" })).toContain("happy, sad");
  const { voices } = (await caller.get("/v1/models")).body;
  expect(voices.map(({ delivery }) => [delivery.speed?.max, delivery.emotions.length, delivery.instructions])).toEqual([
    [2, 7, false],
    [4, 0, true],
    [1.2, 0, false],
    [undefined, 0, false],
    [2, 0, true],
    [undefined, 0, true],
    [undefined, 0, false],
    [undefined, 0, false],
  ]);
});

it.for([
  ["minimax", { emotion: "sad" }],
  ["openai", { instructions: 'Say it "slowly": #1,\nthen stop.' }],
])("keeps how %s was to speak when its dialogue is opened in Studio", async ([voiceId, delivery]) => {
  const job = await caller.run("dialogue", { script: "A: Hi.", voiceMapping: { A: voiceId }, ...delivery });
  const open = async () => (await service.admin.post("/v1/admin/episodes", { jobId: job.id })).body;
  const episode = await open();
  const { body } = await service.admin.post(`/v1/admin/episodes/${episode.id}/plan`, episode.content);
  expect(body.offer.job).toMatchObject(delivery);
  expect(await open()).toEqual(episode);
  await caller.request("DELETE", `/v1/jobs/${job.id}`);
  expect(await open()).toMatchObject({ code: "wrong_state" });
});
