import { hash } from "node:crypto";
import { createOpenAI } from "@ai-sdk/openai";
import { experimental_generateSpeech as generateSpeech, generateImage } from "ai";
import OpenAI, { toFile } from "openai";
import sharp from "sharp";
import { afterAll, describe, expect, it, onTestFinished } from "vitest";
import { startSimulator } from "../simulator/index.ts";
import { decode } from "../support/audio.ts";
import { catalogueOf } from "../support/catalogue.ts";
import { describedOpenAi } from "../support/described.ts";
import { download, Http } from "../support/http.ts";
import { startService } from "../support/service.ts";

const CODECS = { mp3: "mp3", opus: "opus", aac: "aac", flac: "flac", wav: "pcm_s16le", pcm: undefined };

async function clientsOf(service, policy = {}) {
  const caller = await service.caller(policy);
  const settings = { baseURL: `${service.url}/openai/v1`, apiKey: caller.key };
  return { caller, openai: new OpenAI(settings), vercel: createOpenAI(settings) };
}

describe.concurrent("with no catalogue", async () => {
  const service = await startService();
  afterAll(service.stop);
  const { caller, openai, vercel } = await clientsOf(service);

  it.for(Object.entries(CODECS))("gives both SDKs %s", async ([format, codec], { expect }) => {
    const text = "Mind the gap.";
    const reply = await openai.audio.speech.create({
      model: "tts-1",
      voice: "alloy",
      input: text,
      response_format: format,
    });
    const { audio } = await generateSpeech({ model: vercel.speech("tts-1"), text, outputFormat: format });
    const { outputs } = await caller.job(reply.headers.get("x-request-id"));
    for (const bytes of [new Uint8Array(await reply.arrayBuffer()), audio.uint8Array]) {
      const heard = codec ? await decode(bytes) : { codec, seconds: bytes.length / 48_000 };
      expect(heard.codec).toBe(codec);
      // AAC pads with up to two frames, which at 16 kHz last 0.128 s.
      expect(Math.abs(heard.seconds - outputs[0].duration)).toBeLessThan(0.13);
    }
  });

  it("gives both SDKs pictures, each a different one", async ({ expect }) => {
    const { data } = await openai.images.generate({
      model: "dall-e-3",
      prompt: "rain",
      size: "512x512",
      n: 2,
      quality: "hd",
    });
    const { images } = await generateImage({ model: vercel.image("cover"), prompt: "rain", n: 3, size: "256x256" });
    const pictures = [...data.map(({ b64_json }) => b64_json), ...images.map(({ base64 }) => base64)];
    expect(new Set(pictures).size).toBe(5);
    expect((await download(data[0].url)).toString("base64")).toBe(data[0].b64_json);
    expect(await sharp(Buffer.from(pictures[0], "base64")).metadata()).toMatchObject({ format: "png", width: 512 });
    const linked = await openai.images.generate({ prompt: "rain", size: null, response_format: "url" });
    expect((await sharp(await download(linked.data[0].url)).metadata()).width).toBe(1024);
  });

  it.for([
    ["nova", "Good evening.", "guest"],
    ["nova", "晚上好。", "guest_zh"],
    ["onyx", "晚上好。", "narrator_zh"],
  ])("reads %s saying %s as %s", async ([voice, input, voiceId], { expect }) => {
    const reply = await openai.audio.speech.create({
      model: "gpt-4o-mini-tts",
      voice,
      input,
      instructions: "None",
      speed: 1,
    });
    await reply.arrayBuffer();
    expect((await caller.job(reply.headers.get("x-request-id"))).input).toMatchObject({ voiceId, format: "mp3" });
  });

  it("answers with events when asked to", async ({ expect }) => {
    const body = {
      model: "tts-1",
      voice: { id: "echo" },
      input: "Hello.",
      stream_format: "sse",
      response_format: "wav",
    };
    const events = (await (await openai.audio.speech.create(body)).text())
      .match(/(?<=^data: ).*/gm)
      .map((data) => JSON.parse(data));
    expect(events.pop()).toEqual({
      type: "speech.audio.done",
      usage: { input_tokens: 6, output_tokens: 0, total_tokens: 6 },
    });
    expect(
      (await decode(Buffer.concat(events.map(({ audio }) => Buffer.from(audio, "base64"))))).seconds,
    ).toBeGreaterThan(0.3);
  });

  it("lists the catalogue's names only to a key", async ({ expect }) => {
    const voicesOf = async (http) => (await http.get("/openai/v1/audio/voices")).body.voices.map(({ id }) => id);
    const stranger = new Http(service.url);
    expect(await voicesOf(stranger)).toHaveLength(13);
    expect(await voicesOf(caller)).toEqual(expect.arrayContaining(["narrator_zh", "marin"]));
    expect((await stranger.get("/openai/v1/audio/models")).body.models[0].id).toBe("tts-1");
    expect((await stranger.get("/openai/v1/models")).body.error.type).toBe("authentication_error");
    expect((await openai.models.list()).data.map(({ id }) => id)).toEqual(
      expect.arrayContaining(["tts-1", "cover", "dall-e-3"]),
    );
  });

  it.for([
    [{ voice: "nobody" }, "voice", "names no voice here"],
    [{ input: "" }, "input", "input is blank"],
    [{ input: "a".repeat(4_097) }, "input", "4,096"],
    [{ speed: 9 }, "speed", "at most 4"],
    [{ emotion: "sad" }, "emotion", "not taken"],
  ])("names the field in a refusal (%#)", async ([fields, param, words], { expect }) => {
    const refusal = openai.audio.speech.create({ model: "tts-1", voice: "alloy", input: "Hi.", ...fields });
    await expect(refusal).rejects.toMatchObject({ status: 400, param, message: expect.stringContaining(words) });
  });
});

describe("with a catalogue", async () => {
  const simulator = await startSimulator();
  const studio = simulator.account("minimax", { sampleRate: 1_000 });
  const gpt = simulator.account("openai");
  const { catalogue, variables } = catalogueOf(
    { studio: [studio, { lateReplySeconds: 0, maxRetries: 0, concurrency: 1 }], gpt },
    { limits: { speechChars: 20_000 } },
  );
  catalogue.voices["studio"].aliases = ["alloy"];
  catalogue.imageModels["studio"].aliases = ["dall-e-3"];
  delete catalogue.voices["gpt"];
  catalogue.imageModels["clear"] = {
    ...catalogue.imageModels["gpt"],
    options: { background: "transparent", quality: "high" },
  };
  catalogue.imageModels["risky"] = { ...catalogue.imageModels["clear"], fallback: "studio" };
  const service = await startService({ catalogue, variables, hasOpenLists: true });
  afterAll(() => service.stop().then(simulator.stop));
  const { caller, openai } = await clientsOf(service);
  const say = (input, options = {}, client = openai) =>
    client.audio.speech.create({ model: "tts-1", voice: "alloy", input }, options);
  const billsOf = (input) => studio.bills.filter(({ text }) => text === input).length;

  it("goes by aliases, and gives a PNG of a provider's JPEG", async () => {
    const { data } = await openai.images.generate({ model: "dall-e-3", prompt: "rain" });
    expect((await sharp(Buffer.from(data[0].b64_json, "base64")).metadata()).format).toBe("png");
    expect((await new Http(service.url).get("/openai/v1/audio/voices")).body.voices.map(({ id }) => id)).toEqual([
      "studio",
      "alloy",
    ]);
  });

  it("takes an Idempotency-Key for the requestId", async () => {
    const headers = { "Idempotency-Key": Buffer.from("第一集").toString("latin1") };
    const replies = await Promise.all([say("Keyed.", { headers }), say("Keyed.", { headers })]);
    const [id, again] = replies.map((reply) => reply.headers.get("x-request-id"));
    await Promise.all(replies.map((reply) => reply.arrayBuffer()));
    expect([again, (await caller.job(id)).requestId, billsOf("Keyed.")]).toEqual([id, "第一集", 1]);
    await expect(say("Other.", { headers })).rejects.toMatchObject({
      status: 422,
      code: "request_id_conflict",
      requestID: id,
    });
  });

  it("refuses a job in doubt so that no SDK repeats it, and takes the next request for a new one", async () => {
    studio.fail("reset_after");
    await expect(say("Lost.")).rejects.toMatchObject({ status: 422, code: "outcome_unknown" });
    expect(billsOf("Lost.")).toBe(1);
    await (await say("Lost.")).arrayBuffer();
    expect(billsOf("Lost.")).toBe(2);
  });

  it("lets the SDK try again after a failure that cost nothing, and not after a refusal", async () => {
    studio.fail("overloaded");
    await (await say("Shaky.")).arrayBuffer();
    const { requests } = studio.stats;
    studio.fail("content_refused");
    await expect(say("Rude.")).rejects.toMatchObject({ status: 400, code: "content_refused" });
    expect([billsOf("Shaky."), studio.stats.requests - requests]).toEqual([1, 1]);
  });

  it("does not buy the finished calls of a job that failed part-way again", async () => {
    // A voice that takes one sentence at a time makes two calls of a short text.
    const brief = simulator.account("openai");
    const { speech, ...described } = describedOpenAi(brief.provider);
    const own = await startService({
      catalogue: {
        providers: { brief: { ...described, speech: { ...speech, maxChars: 20 }, concurrency: 1 } },
        voices: { alloy: { ...brief.voice, provider: "brief" } },
      },
      variables: brief.variables,
    });
    onTestFinished(own.stop);
    const { caller, openai } = await clientsOf(own);
    const sayBoth = () => say("Bought at once. Refused at first.", {}, openai).then((reply) => reply.arrayBuffer());
    const bought = () => brief.bills.map(({ text }) => text.trim());

    brief.fail("content_refused", { match: "Refused" });
    await expect(sayBoth()).rejects.toThrow();
    await expect.poll(async () => (await caller.get("/v1/jobs?status=Pending")).body.jobs).toEqual([]);
    expect(bought()).toEqual(["Bought at once."]);
    await sayBoth();
    expect(bought()).toEqual(["Bought at once.", "Refused at first."]);
  });

  it("edits a picture, and fits it to a size that the model does not make", async () => {
    const photo = await sharp({ create: { width: 64, height: 64, channels: 3, background: "red" } })
      .png()
      .toBuffer();
    const image = await toFile(photo, "blob");
    const { data } = await openai.images.edit({ model: "dall-e-3", prompt: "snow", image, size: "256x256", n: 1 });
    expect((await sharp(Buffer.from(data[0].b64_json, "base64")).metadata()).width).toBe(256);
    expect(studio.bodies.at(-1).subject_reference[0].image_file).toContain(photo.toString("base64"));
    await expect(openai.images.edit({ prompt: "snow", image, mask: image })).rejects.toMatchObject({
      status: 400,
      param: "mask",
    });
  });

  it.for([
    ["studio", { background: "transparent" }, "background"],
    ["gpt", { background: "transparent" }, "background"],
    ["risky", { background: "transparent" }, "background"],
    ["clear", { background: "opaque" }, "background"],
    ["clear", { background: "transparent", output_format: "jpeg" }, "background"],
    ["clear", { quality: "low" }, "quality"],
    ["gpt", { complexity: "high" }, "complexity"],
    ["gpt", { moderation: "low" }, "moderation"],
    ["studio", { style: "natural" }, "style"],
    ["studio", { output_format: "webp", output_compression: 50, response_format: "url" }, "output_compression"],
  ])("refuses before buying what %s would not honour: %j", async ([model, fields, param]) => {
    await expect(openai.images.generate({ model, prompt: "Unmet.", ...fields })).rejects.toMatchObject({
      status: 400,
      param,
    });
    expect([...studio.bills, ...gpt.bills].filter(({ text }) => text === "Unmet.")).toEqual([]);
  });

  it("chooses the entry that has a request's settings, and takes the defaults that apps send", async () => {
    const draw = (fields) => openai.images.generate({ model: gpt.imageModel.model, prompt: "a badge", ...fields });
    await draw({ background: "transparent", quality: "hd" });
    expect(gpt.bodies.at(-1)).toMatchObject({ background: "transparent", quality: "high" });
    await draw({
      background: "auto",
      quality: "standard",
      style: "vivid",
      moderation: "auto",
      output_compression: 100,
      user: "u",
    });
    expect(gpt.bodies.at(-1).background).toBeUndefined();
  });

  it("compresses as asked, and keeps the fingerprints that jobs already have", async () => {
    const draw = async (fields) => {
      const body = { model: "studio", prompt: "grain", output_format: "jpeg", ...fields };
      const { data, request_id } = await openai.images
        .generate(body, { headers: { "Idempotency-Key": "grain" } })
        .withResponse();
      return { id: request_id, picture: data.data[0].b64_json };
    };
    const [first, again] = [await draw({}), await draw({ quality: "hd", output_compression: 5 })];
    expect([again.id, again.picture === first.picture]).toEqual([first.id, false]);
    const released = {
      model: "studio",
      n: 1,
      output_format: "jpeg",
      prompt: "grain",
      references: [],
      response_format: "b64_json",
      size: "auto",
    };
    const { job } = await service.ledger.jobs.load(first.id, "none");
    expect(job.fingerprint).toBe(hash("sha256", JSON.stringify(released), "base64url").slice(0, 22));
    await expect(draw({ background: "transparent" })).rejects.toMatchObject({ code: "request_id_conflict" });
  });

  it("holds a request to its key's policy", async () => {
    const poor = await clientsOf(service, { budget: { period: "day", maxCost: 0.000001 } });
    await expect(say("Dear.", {}, poor.openai)).rejects.toMatchObject({ status: 402 });
    const barred = await clientsOf(service, { voices: [] });
    // To this key there is no such voice.
    await expect(say("Dear.", {}, barred.openai)).rejects.toMatchObject({ status: 400, param: "voice" });
    expect(billsOf("Dear.")).toBe(0);
  });

  it.for([
    [{ approveAbove: 0 }, "awaiting_approval"],
    [{ review: true }, "awaiting_review"],
  ])("refuses a job that waits for a person, and gives its result once it has passed (%j)", async ([policy, code]) => {
    const held = await clientsOf(service, policy);
    const refusal = await say(code, {}, held.openai).catch((error) => error);
    expect(refusal).toMatchObject({ status: 403, code });
    await service.admin.post(`/v1/admin/jobs/${refusal.requestID}/approve`);
    const reply = await say(code, {}, held.openai);
    await reply.arrayBuffer();
    expect([reply.headers.get("x-request-id"), billsOf(code)]).toEqual([refusal.requestID, 1]);
  });

  describe("a picture whose answer did not get through", async () => {
    const held = await clientsOf(service, { approveAbove: 0 });
    const draw = (prompt) => held.openai.images.generate({ model: "studio", prompt }).withResponse();
    const refusalOf = (prompt) => draw(prompt).catch((error) => error);
    const approved = async (prompt, status = "Succeeded") => {
      const { requestID } = await refusalOf(prompt);
      service.clock.aheadMs += 2 * 60 * 60_000;
      await service.admin.post(`/v1/admin/jobs/${requestID}/approve`);
      await expect.poll(async () => (await held.caller.job(requestID)).status).toBe(status);
      return requestID;
    };

    it("goes to the same request, however late that comes", async () => {
      const id = await approved("Approved late.");
      expect([(await draw("Approved late.")).request_id, billsOf("Approved late.")]).toEqual([id, 1]);
    });

    it("is remembered until its job is erased, and not for good if it has no job", async () => {
      const id = await approved("Never fetched.");
      const key = `onetake:undelivered:${(await service.ledger.jobs.record(id)).contentHash}`;
      expect(await service.redis.pttl(key)).toBe(-1);
      await held.caller.request("DELETE", `/v1/jobs/${id}`);
      expect(await service.redis.exists(key)).toBe(0);

      await (await service.ledger.takeovers.claim("refused", { isRetry: false })).end("undelivered");
      expect(await service.redis.pttl("onetake:undelivered:refused")).toBeGreaterThan(0);
    });

    it("is refused once, and not for ever, if its file is lost", async () => {
      const id = await approved("Mislaid.");
      await service.storage.remove((await service.ledger.jobs.record(id)).outputs[0].name);
      expect(await refusalOf("Mislaid.")).toMatchObject({ status: 404, requestID: id });
      expect(await refusalOf("Mislaid.")).toMatchObject({ code: "awaiting_approval" });
    });

    it("is not bought again before its caller hears that it failed and was charged", async () => {
      studio.fail("reset_after");
      const id = await approved("Abandoned.", "Uncertain");
      await held.caller.post(`/v1/jobs/${id}/recover`, { action: "abandon" });
      expect(await refusalOf("Abandoned.")).toMatchObject({ status: 422, requestID: id });
    });
  });

  it("gives a marked retry of a new reading the job of the last minute, and no older one", async () => {
    const idOf = async ({ headers }) => {
      const reply = await say("Again.", { headers: { ...headers, "Cache-Control": "no-cache" } });
      await reply.arrayBuffer();
      return reply.headers.get("x-request-id");
    };
    const retry = { headers: { "X-Stainless-Retry-Count": "1" } };
    const first = await idOf({});
    expect(await idOf(retry)).toBe(first);
    await expect.poll(() => service.redis.keys("onetake:undelivered:*:holders")).toEqual([]);
    service.clock.aheadMs += 61_000;
    expect(await idOf(retry)).not.toBe(first);
  });
});
