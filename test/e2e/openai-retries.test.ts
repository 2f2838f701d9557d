import { once } from "node:events";
import { connect, createServer, type Socket } from "node:net";
import { createOpenAI } from "@ai-sdk/openai";
import { experimental_generateSpeech as generateSpeech, generateImage } from "ai";
import OpenAI from "openai";
import { afterAll, beforeEach, describe, expect, it, onTestFinished } from "vitest";
import { decode, tuneIn } from "../support/audio.ts";
import { startCluster } from "../support/cluster.ts";

const cluster = await startCluster(afterAll, (simulator) => ({
  studio: simulator.account("openai", { secondsPerChar: 0.1, distinctPictures: true }),
}));
const { studio } = cluster.accounts;
const billsOf = (input) => studio.bills.filter(({ text }) => text === input).length;
const billed = (input, count = 1) => expect.poll(() => billsOf(input)).toBe(count);

/** A load balancer, whose connections a test can cut. */
async function startBalancer() {
  const open: Socket[] = [];
  const server = createServer((client) => {
    const upstream = connect(Number(new URL(balancer.target).port), "127.0.0.1");
    client.once("data", () => open.push(client));
    client.pipe(upstream).pipe(client);
    for (const [one, other] of [
      [client, upstream],
      [upstream, client],
    ])
      one.on("error", () => {}).on("close", () => other.destroy());
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  const settings = { baseURL: `http://127.0.0.1:${server.address().port}/openai/v1`, apiKey: cluster.caller.key };
  const balancer = { target: cluster.api.url, open, openai: new OpenAI(settings), vercel: createOpenAI(settings) };
  return balancer;
}

let balancer;
beforeEach(async () => void (balancer = await startBalancer()));

const SPEAKERS = {
  async openai(input, options?) {
    const reply = await balancer.openai.audio.speech.create(
      { model: "tts-1", voice: "alloy", input, response_format: "wav" },
      options,
    );
    return new Uint8Array(await reply.arrayBuffer());
  },
  vercel: async (text) =>
    (await generateSpeech({ model: balancer.vercel.speech("tts-1"), text, outputFormat: "wav" })).audio.uint8Array,
};

async function expectOneWholeFile(input, speaking) {
  expect((await decode(await speaking)).seconds).toBeCloseTo(input.length / 10);
  expect(billsOf(input)).toBe(1);
}

it("pays once through two timeouts in a row", async () => {
  const release = studio.hold();
  const speaking = SPEAKERS.openai("Slow.", { timeout: 1_500 });
  await expect.poll(() => balancer.open.length).toBe(3);
  release();
  await expectOneWholeFile("Slow.", speaking);
});

describe.for(Object.entries(SPEAKERS))("%s", ([name, speak]) => {
  it("pays once through a cut connection", async () => {
    const [input, release] = [`Cut ${name}.`, studio.hold()];
    const speaking = speak(input);
    await billed(input);
    balancer.open[0].resetAndDestroy();
    release();
    await expectOneWholeFile(input, speaking);
  });

  it("pays once through a killed API process", async () => {
    const doomed = await cluster.deployment.api();
    balancer.target = doomed.url;
    const [input, release] = [`Killed ${name}.`, studio.hold()];
    const speaking = speak(input);
    await billed(input);
    balancer.target = cluster.api.url;
    await doomed.stop("SIGKILL");
    release();
    await expectOneWholeFile(input, speaking);
  });
});

it("raises an error for a cut after the first byte, and asking again costs nothing", async () => {
  const [input, release] = ["Cut in the middle.", studio.holdHalfway()];
  const stream = await tuneIn(
    balancer.openai.audio.speech.create({ model: "tts-1", voice: "alloy", input, response_format: "wav" }),
  );
  balancer.open[0].resetAndDestroy();
  await expect(stream.whole()).rejects.toThrow();
  await cluster.api.printed(new RegExp(`"jobId":"${stream.response.headers.get("x-request-id")}".*"msg":"request"`));
  const again = SPEAKERS.openai(input);
  release();
  await expectOneWholeFile(input, again);
});

it("makes three jobs of three twins, one of them cut", async () => {
  const release = studio.hold();
  const drawing = generateImage({ model: balancer.vercel.image("studio"), prompt: "Twins", n: 3 });
  await billed("Twins", 3);
  balancer.open[1].resetAndDestroy();
  release();
  const { images } = await drawing;
  expect([new Set(images.map(({ base64 }) => base64)).size, billsOf("Twins")]).toEqual([3, 3]);
});
