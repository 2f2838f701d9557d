/** The simulator is only as good as its likeness to each vendor, so the vendors' own clients must accept it. */
import { createRequire } from "node:module";
import { buffer } from "node:stream/consumers";
import { createFalClient } from "@fal-ai/client";
import { GoogleGenAI } from "@google/genai";
import { inspectAudio, inspectImage } from "@onetake/media";
import OpenAI, { toFile } from "openai";
import Replicate from "replicate";
import { afterAll, expect, it } from "vitest";
import { startSimulator } from "../simulator/index.ts";
import { download } from "../support/http.ts";
import { twoColours } from "../support/pictures.ts";

// Node loads its thousands of files faster than Vitest does.
const { ElevenLabsClient } = createRequire(import.meta.url)("@elevenlabs/elevenlabs-js");

const simulator = await startSimulator();
afterAll(simulator.stop);
const photo = await twoColours().png().toBuffer();
const text = "Doors closing.";
const secondsOf = async (bytes) => (await inspectAudio(Buffer.from(bytes))).duration;
const widthOf = async (bytes) => (await inspectImage(bytes)).width;

it("OpenAI's", async () => {
  const account = simulator.account("openai");
  const client = new OpenAI({ baseURL: account.provider.baseUrl, apiKey: account.key, maxRetries: 0 });
  const speech = await client.audio.speech.create({
    model: "tts-1",
    voice: "alloy",
    input: text,
    response_format: "wav",
  });
  const { data } = await client.images.edit({
    model: account.imageModel.model,
    prompt: "snow",
    image: [await toFile(photo)],
  });
  expect([
    await secondsOf(await speech.arrayBuffer()),
    await widthOf(Buffer.from(data[0].b64_json, "base64")),
    account.references,
  ]).toEqual([0.84, 1024, [photo]]);
  account.fail("no_credit");
  await expect(client.images.generate({ prompt: "snow" })).rejects.toBeInstanceOf(OpenAI.RateLimitError);
});

it("ElevenLabs'", async () => {
  const account = simulator.account("elevenlabs");
  const client = new ElevenLabsClient({ baseUrl: account.url, apiKey: account.key, maxRetries: 0 });
  const samples = await buffer(await client.textToSpeech.stream("Voice1", { text, outputFormat: "pcm_24000" }));
  const { history } = await client.history.list({ voiceId: "Voice1" });
  expect([samples.length, history]).toMatchObject([40_320, [{ text, voiceId: "Voice1" }]]);
  expect(await buffer(await client.history.getAudio(history[0].historyItemId))).toEqual(samples);
});

it("Replicate's", async () => {
  const account = simulator.account("replicate");
  const client = new Replicate({ baseUrl: account.provider.baseUrl, auth: account.key, useFileOutput: false });
  const [url] = await client.run(account.imageModel.model, {
    input: { prompt: "snow", image: photo },
    wait: { mode: "poll", interval: 10 },
  });
  expect([
    await widthOf(await download(url)),
    account.references,
    (await client.predictions.list()).results.length,
    (await client.models.get(...account.imageModel.model.split("/"))).visibility,
  ]).toEqual([1024, [photo], 1, "public"]);
});

it("Google's", async () => {
  const account = simulator.account("gemini");
  const { models } = new GoogleGenAI({
    apiKey: account.key,
    httpOptions: { baseUrl: account.url, retryOptions: { attempts: 1 } },
  });
  const speechConfig = { voiceConfig: { prebuiltVoiceConfig: { voiceName: "Kore" } } };
  const contents = [{ role: "user", parts: [{ text, speechMetadata: { style: "calm" } }] }];
  const speech = await models.generateContent({
    model: account.voice.model,
    contents,
    config: { responseModalities: ["AUDIO"], speechConfig },
  });
  expect(await secondsOf(Buffer.from(speech.data, "base64"))).toBe(0.84);
  const picture = await models.generateContent({
    model: account.imageModel.model,
    contents: [{ text: "snow" }, { inlineData: { mimeType: "image/png", data: photo.toString("base64") } }],
    config: { responseModalities: ["IMAGE"], imageConfig: { aspectRatio: "16:9" } },
  });
  expect([
    await widthOf(Buffer.from(picture.candidates[0].content.parts[1].inlineData.data, "base64")),
    account.references,
  ]).toEqual([1376, [photo]]);
});

it("fal's", async () => {
  const account = simulator.account("fal");
  // It has no setting for its address, so its requests are turned to the simulator, and any other is refused.
  function toSimulator(url, init) {
    if (!url.startsWith("https://queue.fal.run/")) throw new Error(`fal's client asked for ${url}`);
    return fetch(url.replace("https://queue.fal.run", account.url), init);
  }
  const client = createFalClient({ credentials: account.key, fetch: toSimulator });
  const draw = () =>
    client.subscribe(account.imageModel.model, {
      input: { prompt: "snow", image_size: { width: 512, height: 256 } },
      pollInterval: 10,
    });
  expect(await widthOf(await download((await draw()).data.images[0].url))).toBe(512);
  account.fail("content_refused");
  await expect(draw()).rejects.toMatchObject({ name: "ValidationError", status: 422 });
});
