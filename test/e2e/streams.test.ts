import { buffer } from "node:stream/consumers";
import { Onetake } from "@onetake/client";
import { LIMITS } from "@onetake/contracts";
import { afterAll, describe, expect, it, vi } from "vitest";
import { startSimulator } from "../simulator/index.ts";
import { decode, tuneIn } from "../support/audio.ts";
import { catalogueOf } from "../support/catalogue.ts";
import { download, times } from "../support/http.ts";
import { startService } from "../support/service.ts";

const LINE = "Forty characters make two whole seconds.";

const simulator = await startSimulator();
const open = (type, options = {}) => simulator.account(type, { secondsPerChar: 0.05, ...options });
const accounts = {
  openai: open("openai"),
  elevenlabs: open("elevenlabs"),
  minimax: open("minimax"),
  vbox: open("vbox"),
  cut: open("openai"),
  found: open("elevenlabs"),
  turns: open("openai"),
  long: open("openai", { secondsPerChar: 0.1, sampleRate: 48_000 }),
  crowd: open("openai"),
  stalled: open("openai"),
};
const service = await startService(catalogueOf(accounts));
afterAll(() => service.stop().then(simulator.stop));
const caller = await service.caller();
const speak = (voiceId, more = {}, by = caller) => by.submit("speech", { text: LINE, voiceId, ...more });

describe.for(["openai", "elevenlabs", "minimax"])("%s", (voice) => {
  it.for(["wav", "mp3"])(
    "is heard as %s before its reply has ended, by an early and a late listener",
    async (format) => {
      const release = accounts[voice].holdHalfway();
      const job = await speak(voice, { format });
      const early = await tuneIn(fetch(job.streamUrl));
      const late = await tuneIn(fetch(`${job.streamUrl}&format=flac`));
      expect((await caller.job(job.id)).status).toBe("Pending");
      release();
      const [heard, converted] = await Promise.all([early.whole().then(decode), late.whole().then(decode)]);
      const stored = await decode(await download((await caller.job(job.id)).outputs[0].url));
      expect(heard.samples.equals(stored.samples)).toBe(true);
      expect([converted.codec, converted.seconds]).toEqual(["flac", expect.closeTo(stored.seconds, 1)]);
      expect(stored.seconds).toBeCloseTo(2, 0);
    },
  );
});

it("plays the stored file of a provider that does not stream, through the client", async () => {
  const client = new Onetake({ url: service.url, key: caller.key! });
  const job = await client.submit({ kind: "speech", requestId: "whole", text: LINE, voiceId: "vbox" });
  const heard = await buffer(client.stream(job));
  expect(heard.equals(await client.download((await client.get(job.id)).outputs[0]))).toBe(true);
});

it("plays a dialogue in order, with its pauses, across voices of different rates", async () => {
  const release = accounts.turns.hold();
  const script = `A: ${LINE}\nB: ${LINE}\nA: ${LINE.slice(20)}`;
  const job = await caller.submit("dialogue", { script, voiceMapping: { A: "minimax", B: "turns" }, gapSeconds: 0.5 });
  const stream = await tuneIn(fetch(job.streamUrl));
  expect((await caller.job(job.id)).status).toBe("Pending");
  release();
  const { samples, seconds } = await decode(await stream.whole());
  const isSilentAt = (second) => samples.subarray(48_000 * second, 48_000 * second + 480).every((byte) => byte === 0);
  expect([1, 2.25, 3.5, 4.75, 5.5].map(isSilentAt)).toEqual([false, true, false, true, false]);
  expect([seconds, (await caller.job(job.id)).outputs[0].duration]).toEqual([expect.closeTo(6), expect.closeTo(6)]);
});

it.for(["cut", "found"])("breaks off when the provider's reply does (%s)", async (voice) => {
  const release = accounts[voice].holdHalfway();
  accounts[voice].fail("cut_off");
  const job = await speak(voice);
  const stream = await tuneIn(fetch(job.streamUrl));
  release();
  await expect(stream.whole()).rejects.toThrow();
  if (voice === "cut") return;
  // ElevenLabs' history has the result, so asking again gives all of it.
  expect((await decode(await download(job.streamUrl))).seconds).toBeCloseTo(2);
  expect(accounts.found.bills).toHaveLength(1);
});

it("breaks a dialogue off when a later turn fails", async () => {
  const release = accounts.turns.hold();
  accounts.turns.fail("bad_payload");
  const job = await caller.submit("dialogue", {
    script: `A: ${LINE}\nB: No.`,
    voiceMapping: { A: "openai", B: "turns" },
  });
  const stream = await tuneIn(fetch(job.streamUrl));
  release();
  await expect.poll(async () => (await caller.job(job.id)).status).toBe("Uncertain");
  await caller.post(`/v1/jobs/${job.id}/recover`, { action: "abandon" });
  await expect(stream.whole()).rejects.toThrow();
  expect((await fetch(job.streamUrl)).status).toBe(409);
});

it("lets a job finish while its listener reads nothing, and keeps no audio in Redis", async () => {
  const release = accounts.long.holdHalfway();
  const job = await speak("long", { text: LINE.repeat(50) });
  const stream = await tuneIn(fetch(job.streamUrl));
  release();
  const { outputs } = await caller.settled(job.id);
  expect(outputs[0].bytes).toBeGreaterThan(15e6);
  const sizes = await Promise.all((await service.redis.keys("*")).map((key) => service.redis.memory("USAGE", key)));
  expect(Math.max(...sizes)).toBeLessThan(100_000);
  expect((await stream.whole()).subarray(44).equals((await download(outputs[0].url)).subarray(44))).toBe(true);
});

it("opens to the job's tenant and its streamUrl alone, and never under review", async () => {
  const job = await caller.run("speech", { text: LINE, voiceId: "openai" });
  const path = `/v1/jobs/${job.id}/stream`;
  const stranger = await service.caller();
  const answers = [caller.get(path), stranger.get(path), fetch(service.url + path), fetch(`${job.streamUrl}0`)];
  expect((await Promise.all(answers)).map(({ status }) => status)).toEqual([200, 404, 401, 404]);

  const reviewed = await service.caller({ review: true });
  const held = await speak("openai", {}, reviewed);
  expect(held.streamUrl).toBeNull();
  expect((await reviewed.get(`/v1/jobs/${held.id}/stream`)).body.detail).toContain("under review");
  const picture = await caller.submit("image", { prompt: "rain", model: "minimax" });
  expect([picture.streamUrl, (await caller.get(`/v1/jobs/${picture.id}/stream`)).status]).toEqual([null, 409]);
});

it("bounds one tenant's streams, and not another's", async () => {
  const crowd = await service.caller();
  const release = accounts.crowd.holdHalfway();
  const [job, other] = [await speak("crowd", {}, crowd), await speak("crowd")];
  const streams = await times(LIMITS.streamsPerTenant, () => tuneIn(fetch(job.streamUrl)));
  expect((await fetch(job.streamUrl)).status).toBe(429);
  await (await tuneIn(fetch(other.streamUrl))).hangUp();
  await streams[0].hangUp();
  await expect.poll(async () => (await fetch(job.streamUrl)).status).toBe(200);
  release();
});

it("answers a tenant's OpenAI speech while 100 others wait for a provider, before their first line or after it", async () => {
  const app = await service.caller();
  const say = (voice, input, response_format = "wav") =>
    fetch(`${service.url}/openai/v1/audio/speech`, {
      method: "POST",
      headers: { authorization: `Bearer ${app.key}` },
      body: JSON.stringify({ model: "tts-1", voice, input, response_format }),
    });
  const heardFrom = async (text) => (await decode(await (await tuneIn(say("openai", text, "flac"))).whole())).seconds;
  const [begin, finish] = [accounts.stalled.hold(), accounts.stalled.holdHalfway()];
  const waiting = times(LIMITS.streamsPerTenant, () => tuneIn(say("stalled", LINE)));
  await expect.poll(async () => (await app.get("/v1/jobs?limit=200")).body.jobs).toHaveLength(LIMITS.streamsPerTenant);
  expect(await heardFrom(LINE)).toBeCloseTo(2, 0);
  begin();
  const playing = await waiting;
  expect(await heardFrom(LINE.toUpperCase())).toBeCloseTo(2, 0);
  finish();
  await Promise.all(playing.map(({ whole }) => whole()));
});

it("converts no picture for a closed connection, and lets another tenant's pass those that wait", async () => {
  const [greedy, other] = await times(2, () => service.caller());
  const draw = ({ key }, signal?) =>
    fetch(`${service.url}/openai/v1/images/generations`, {
      method: "POST",
      headers: { authorization: `Bearer ${key}`, "idempotency-key": "picture" },
      body: JSON.stringify({ model: "minimax", prompt: "rain", response_format: "b64_json", output_format: "webp" }),
      signal,
    });
  for (const each of [greedy, other]) await (await draw(each)).text();
  let release;
  const held = new Promise((resolve) => (release = resolve));
  const read = service.storage.read.bind(service.storage);
  const reads = vi.spyOn(service.storage, "read").mockImplementationOnce((name) => held.then(() => read(name)));
  const lookups = vi.spyOn(service.ledger.jobs, "findByRequestId");
  const hangUp = new AbortController();
  const replays = times(40, () => draw(greedy, hangUp.signal).catch(() => undefined));
  await expect.poll(() => [lookups.mock.settledResults.length, reads.mock.calls.length]).toEqual([40, 1]);
  hangUp.abort();
  await replays;
  expect((await draw(other)).status).toBe(200);
  release();
  expect([(await draw(greedy)).status, reads.mock.calls.length]).toEqual([200, 3]);
  vi.restoreAllMocks();
});
