import type { ServerResponse } from "node:http";
import { Readable } from "node:stream";
import { json as readJson } from "node:stream/consumers";
import { brotliCompressSync, gzipSync } from "node:zlib";
import { serveOnLoopback } from "@onetake/testing/loopback";
import { execa } from "execa";
import { afterAll, expect, it } from "vitest";
import { picture, tone } from "../simulator/media.ts";
import { RATIOS } from "../simulator/protocols/minimax.ts";
import { download, times } from "../support/http.ts";
import { startService } from "../support/service.ts";

type Answer = (response: ServerResponse, body: Record<string, string>, earlier: number) => unknown;

const send =
  (body: Buffer | object, headers = {}, status = 200) =>
  (response: ServerResponse) =>
    response.writeHead(status, headers).end(Buffer.isBuffer(body) ? body : JSON.stringify(body));
const gzipped = (body: Buffer | object, status = 200) =>
  send(gzipSync(Buffer.isBuffer(body) ? body : JSON.stringify(body)), { "content-encoding": "gzip" }, status);

const wav = await tone({ format: "wav", seconds: 1, sampleRate: 24_000 });
async function encoded(...args: string[]) {
  const { stdout } = await execa("ffmpeg", ["-f", "wav", "-i", "-", ...args, "-"], { input: wav, encoding: "buffer" });
  return Buffer.from(stdout);
}
const [ogg, flac, mp3, variableMp3, png, otherPng] = await Promise.all([
  encoded("-f", "ogg"),
  encoded("-f", "flac"),
  encoded("-f", "mp3"),
  encoded("-q:a", "4", "-f", "mp3"),
  picture(64, 64, "png"),
  picture(80, 80, "png"),
]);
const base64 = png.toString("base64");
const dataUri = `data:image/png;base64,${base64}`;
const threeWavs = Buffer.concat([wav, wav, wav]);

/** The first picture, and then 39 of 3 MB each, which is more than a reply may hold. */
function flood(response: ServerResponse) {
  const more = Array<Buffer>(39).fill(Buffer.from(`,{"b64_json":"${"A".repeat(3_000_000)}"}`));
  const pieces = [Buffer.from(`{"data":[{"b64_json":"${base64}"}`), ...more, Buffer.from("]}")];
  response.writeHead(200, { "content-length": pieces.reduce((sum, { length }) => sum + length, 0) });
  Readable.from(pieces).pipe(response);
}

/** By the name of the provider that gives it. Those with a type in their name are of that type, and the rest `openai`. */
const ANSWERS: Record<string, Answer> = {
  three_wavs: send(threeWavs),
  huge_header: send(await tone({ format: "wav", seconds: 2, sampleRate: 24_000, placeholder: 2_000_000_000 })),
  five_mp3s: send(Buffer.concat(Array<Buffer>(5).fill(variableMp3))),
  padded_mp3: send(Buffer.concat([mp3, Buffer.alloc(4_096)])),
  gzip: gzipped(wav),
  brotli: send(brotliCompressSync(wav), { "content-encoding": "br" }),
  ogg: send(ogg),
  flac: send(flac),
  vbox_link: gzipped({ status: 1, audio_url: "/three_wavs_gzip" }),
  three_wavs_gzip: gzipped(threeWavs),
  cut_wavs: send(threeWavs.subarray(0, -9_000)),
  cut_ogg: send(ogg.subarray(0, -100)),
  cut_gzip: send(gzipSync(wav).subarray(0, -20), { "content-encoding": "gzip" }),
  bomb: send(Buffer.concat(Array<Buffer>(1_000).fill(gzipSync(Buffer.alloc(2 ** 20)))), { "content-encoding": "gzip" }),
  uri_as_url: send({ data: [{ url: dataUri }] }),
  uri_as_base64: send({ data: [{ b64_json: dataUri }] }),
  wrapped: send({ data: [{ b64_json: base64.replace(/.{76}/g, "$&\n") }] }),
  gzip_picture: gzipped({ data: [{ b64_json: base64 }] }),
  forty: send({ data: [{ b64_json: base64 }, ...Array<object>(39).fill({ b64_json: otherPng.toString("base64") })] }),
  flood,
  mixed: send({ data: [{ b64_json: base64 }, { url: "/file" }] }),
  file: send(otherPng),
  hard_limit: send({ error: { message: "No.", code: "billing_hard_limit_reached" } }, {}, 400),
  gzip_refusal: gzipped({ error: { message: "No.", code: "insufficient_quota" } }, 429),
  elevenlabs_busy: (response, _, earlier) =>
    send(...(earlier === 0 ? [{ detail: { code: "already_running" } }, { "retry-after": "0" }, 409] : [wav]))(response),
  async microi_old(response, { AspectRatio = "1:1" }) {
    const [width, height] = RATIOS[AspectRatio];
    const FileUrl = `data:image/jpeg;base64,${(await picture(width, height, "jpeg")).toString("base64")}`;
    send({ Code: 1, Data: { Images: [{ FileUrl }] } })(response);
  },
};

const requests: Record<string, number> = {};
const server = await serveOnLoopback(async (request, response) => {
  const name = request.url!.split("/")[1]!;
  const body = request.method === "POST" ? await readJson(request) : {};
  requests[name] = (requests[name] ?? 0) + 1;
  await ANSWERS[name]!(response, body, requests[name] - 1);
});

const catalogue = { providers: {}, voices: {}, imageModels: {} };
for (const name of Object.keys(ANSWERS)) {
  const type = /^(vbox|elevenlabs|microi)/.exec(name)?.[0] ?? "openai";
  const settings = type === "microi" ? { osClient: "t" } : {};
  catalogue.providers[name] = { type, baseUrl: `${server.url}/${name}`, apiKeyEnv: "KEY", concurrency: 1, ...settings };
  const model = type === "vbox" ? undefined : "m";
  if (type !== "microi") catalogue.voices[name] = { provider: name, model, voice: "v", pricePerMillionChars: 100 };
  if (["openai", "microi"].includes(type)) catalogue.imageModels[name] = { provider: name, model, pricePerImage: 0.01 };
}
const service = await startService({ catalogue, variables: { KEY: "a-test-key" } });
const caller = await service.caller();
afterAll(() => service.stop().then(server.stop));

const speak = (voiceId: string, format = "wav") => caller.run("speech", { text: "Doors closing.", voiceId, format });
const draw = (model: string, order = {}) => caller.run("image", { prompt: "a tin kettle", model, ...order });

async function probe(url: string) {
  const entries = ["-show_entries", "format=format_name,duration", "-of", "json"];
  const { format } = JSON.parse((await execa("ffprobe", [...entries, url])).stdout);
  return { format: format.format_name, seconds: Number(format.duration) };
}

// An MP3 that was written to a pipe does not say how much of it is padding, so a second of it lasts 1.056.
it.concurrent.for([
  ["three_wavs", "wav", 3, "a worker"],
  ["huge_header", "wav", 2, "the sender"],
  ["five_mp3s", "mp3", 5.28, "a worker"],
  ["padded_mp3", "mp3", 1.056, "the sender"],
  ["gzip", "wav", 1, "a worker"],
  ["brotli", "wav", 1, "a worker"],
  ["ogg", "wav", 1, "a worker"],
  ["flac", "wav", 1, "a worker"],
  ["vbox_link", "wav", 3, "a worker"],
] as const)("makes of %s one %s of %d s, finished by %s", async ([name, format, seconds, finisher], { expect }) => {
  const { id, status, error, outputs } = await speak(name, format);
  expect([status, requests[name]], error?.message).toEqual(["Succeeded", 1]);
  expect(outputs[0].duration).toBeCloseTo(seconds, 1);
  const probed = await probe(outputs[0].url);
  expect(probed.format).toBe(format);
  expect(Math.abs(probed.seconds - outputs[0].duration)).toBeLessThan(format === "mp3" ? 0.08 : 0.001);
  expect((await caller.events(id, "accepted")).length > 0).toBe(finisher === "a worker");
});

it.concurrent.for([
  ["cut_wavs", /cut off/],
  ["cut_ogg", /cut off/],
  ["cut_gzip", /cut off/],
  ["bomb", /expands to more than/],
] as const)("leaves %s uncertain, and does not buy it again", async ([name, reason], { expect }) => {
  const { status, error } = await speak(name);
  expect([status, requests[name]]).toEqual(["Uncertain", 1]);
  expect(error.message).toMatch(reason);
});

it.concurrent.for(["uri_as_url", "uri_as_base64", "wrapped", "gzip_picture", "forty", "flood"])(
  "keeps, and charges for, the one picture that was ordered of %s",
  async (name, { expect }) => {
    const { status, error, outputs, cost } = await draw(name);
    expect([status, outputs.length, cost.charged, requests[name]], error?.message).toEqual(["Succeeded", 1, 0.01, 1]);
    expect(await download(outputs[0].url)).toEqual(png);
  },
);

it("keeps both pictures of a reply that holds one and links to the other", async () => {
  const { outputs } = await draw("mixed", { count: 2 });
  expect(outputs.map(({ width }) => width)).toEqual([64, 80]);
});

it("takes a hard limit as no credit, and holds the other jobs", async () => {
  const jobs = await times(30, (at) => caller.submit("image", { prompt: `kettle ${at}`, model: "hard_limit" }));
  const receipts = () => Promise.all(jobs.map(({ id }) => caller.job(id)));
  const isWaiting = ({ warnings }) => warnings?.some(({ code }) => code === "provider_waiting");
  await expect.poll(async () => (await receipts()).filter(isWaiting).length).toBeGreaterThanOrEqual(24);
  const failed = (await receipts()).filter(({ status }) => status === "Failed");
  expect(new Set(failed.map(({ error }) => error.code))).toEqual(new Set(["provider_quota"]));
});

it("reads a refusal that is compressed, and charges nothing", async () => {
  const receipt = await speak("gzip_refusal");
  expect(receipt).toMatchObject({ status: "Failed", error: { code: "provider_quota" }, cost: { charged: 0 } });
});

it("waits for ElevenLabs to end what it is already running", async () => {
  expect([(await speak("elevenlabs_busy")).status, requests.elevenlabs_busy]).toEqual(["Succeeded", 2]);
});

it("gets the shape that was asked for from a Microi that reads only a ratio", async () => {
  const { outputs } = await draw("microi_old", { width: 1200, height: 1600 });
  expect(outputs).toMatchObject([{ width: 864, height: 1152 }]);
});
