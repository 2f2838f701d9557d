import { crc32 } from "node:zlib";
import { BUILTIN_CATALOGUE } from "@onetake/catalogue";
import { Onetake } from "@onetake/client";
import { execa } from "execa";
import sharp from "sharp";
import { afterAll, describe, expect, it, vi } from "vitest";
import { startSimulator } from "../simulator/index.ts";
import { tone } from "../simulator/media.ts";
import { catalogueOf } from "../support/catalogue.ts";
import { download } from "../support/http.ts";
import { colourAt, twoColours } from "../support/pictures.ts";
import { startService } from "../support/service.ts";

const TYPES = ["minimax", "openai", "microi", "replicate", "dashscope", "gemini", "fal"] as const;

const simulator = await startSimulator();
const accounts = Object.fromEntries([
  ...TYPES.map((type) => [type, simulator.account(type)]),
  ["plain", simulator.account("fal")],
]);
const { catalogue, variables } = catalogueOf(accounts, { limits: { fileMegabytes: 1 } });
catalogue.providers["builtin"] = { type: "builtin" };
catalogue.imageModels["cover"] = BUILTIN_CATALOGUE.imageModels.cover;
catalogue.imageModels["replicate"].references = { field: "image" };
catalogue.imageModels["fal"].references = { field: "image_urls", max: 4 };
for (const [id, provider, model] of [
  ["typo", "plain", "fal-ai/flux/deev"],
  ["banana", "plain", "fal-ai/nano-banana"],
  ["qwen-max", "dashscope", "qwen-image-max"],
  ["qwen-plus", "dashscope", "qwen-image-plus"],
])
  catalogue.imageModels[id] = { provider, model, pricePerImage: 0.01 };
const service = await startService({ catalogue, variables });
afterAll(() => service.stop().then(simulator.stop));
const caller = await service.caller();

const photo = await twoColours("red", 480, 240).png().toBuffer();
const upload = async (bytes, by = caller) => (await by.post("/v1/files", bytes)).body;
const { id: photoId } = await upload(photo);
const draw = (fields, by = caller) => by.run("image", { prompt: "a kettle", model: "cover", ...fields });
const refusal = async (fields, by = caller) =>
  (await by.post("/v1/jobs/image", { requestId: "no", prompt: "a kettle", model: "cover", ...fields })).body;
const pictureOf = ({ outputs }) => download(outputs[0].url);

describe("files", () => {
  it("gives the same bytes the same ID, and keeps them from every other tenant", async () => {
    const other = await service.caller();
    expect(await upload(photo)).toEqual({
      id: photoId,
      mediaType: "image/png",
      bytes: photo.length,
      sha256: expect.any(String),
    });
    const { sha256 } = await upload(photo);
    const unknown = `file_${"0".repeat(32)}`;
    const tries = async (id) => [
      await refusal({ references: [id] }, other),
      (await other.get(`/v1/files/${id}`)).body,
      (await other.request("DELETE", `/v1/files/${id}`)).body,
    ];
    expect(await tries(photoId)).toEqual(await tries(unknown));
    expect((await tries(photoId)).map(({ status }) => status)).toEqual([404, 404, 404]);
    expect([
      (await other.get(`/v1/files?sha256=${sha256}`)).body.files,
      (await other.get("/v1/files")).body.files,
    ]).toEqual([[], []]);
    expect((await upload(photo, other)).id).not.toBe(photoId);
    const { name } = await service.ledger.uploads.get(caller.tenant, photoId);
    expect((await caller.get(`/files/${name}`)).status).toBe(404);
  });

  it("refuses what is not a whole picture or audio, and names the cause", async () => {
    const giant = Buffer.from(photo);
    giant.writeUInt32BE(60_000, 16);
    giant.writeUInt32BE(60_000, 20);
    giant.writeUInt32BE(crc32(giant.subarray(12, 29)), 29);
    const files = [
      giant,
      photo.subarray(0, 200),
      Buffer.from("\0\0\0\x18ftypheic"),
      Buffer.from("<svg/>"),
      Buffer.alloc(0),
      Buffer.alloc(50 * 2 ** 20 + 1),
    ];
    const causes = ["60000x60000", "cut off", "HEIC", "HTML or XML", "is empty", "over 50 MB"];
    for (const [at, file] of files.entries()) expect((await upload(file)).detail).toContain(causes[at]);
  });

  it("holds a tenant to its quota, and gives the room back on a delete", async () => {
    const hoarder = await service.caller();
    const [first, second] = await Promise.all(
      [14, 15].map((seconds) => tone({ format: "wav", seconds, sampleRate: 24_000 })),
    );
    const { id, mediaType } = await upload(first, hoarder);
    expect([mediaType, (await upload(second, hoarder)).code]).toEqual(["audio/wav", "file_quota_exceeded"]);
    expect((await refusal({ references: [id] }, hoarder)).detail).toContain("names audio");
    await hoarder.request("DELETE", `/v1/files/${id}`);
    expect((await upload(second, hoarder)).bytes).toBe(second.length);
  });

  it("is decoded to a file, so that long audio never lies in memory", async () => {
    const silence = async (seconds) => {
      const words = `-f lavfi -i anullsrc=r=96000:cl=mono -t ${seconds} -f flac -`.split(" ");
      return Buffer.from((await execa("ffmpeg", words, { encoding: "buffer", stripFinalNewline: false })).stdout);
    };
    const [short, long, by] = [await silence(2), await silence(600), await service.caller()];
    const { id } = await upload(short, by);
    const record = await service.ledger.uploads.get(by.tenant, id);
    expect(record).toMatchObject({ duration: 2, storedBytes: await service.storage.size(record.name) });

    const before = process.memoryUsage().arrayBuffers;
    const add = service.ledger.uploads.add.bind(service.ledger.uploads);
    let grown;
    vi.spyOn(service.ledger.uploads, "add").mockImplementationOnce((...given) => {
      grown = process.memoryUsage().arrayBuffers - before;
      return add(...given);
    });
    expect((await upload(long, by)).code).toBe("file_quota_exceeded");
    expect(grown).toBeLessThan(20e6);
  });

  it("is not sent again by the client", async () => {
    const fetched = vi.spyOn(globalThis, "fetch");
    expect((await new Onetake({ url: service.url, key: caller.key! }).upload(photo)).id).toBe(photoId);
    expect(fetched.mock.calls.map(([, { method }]) => method)).toEqual(["GET"]);
    fetched.mockRestore();
  });
});

describe("references", () => {
  it.concurrent.for(TYPES)("reach %s as bytes", async (model, { expect }) => {
    expect(await draw({ model, references: [photoId] })).toMatchObject({ status: "Succeeded" });
    expect(accounts[model].references).toEqual([photo]);
  });

  it.for([
    [64, 64, 0.5],
    [100, 200, 1],
    [2_500, 250, 1],
    [7, 301, 0],
  ])("are fitted to Wan's limits from %ix%i with an alpha of %d", async ([width, height, alpha]) => {
    const blank = sharp({ create: { width, height, channels: 4, background: { r: 255, g: 0, b: 0, alpha } } });
    const { id } = await upload(await (alpha < 1 ? blank : blank.removeAlpha()).png().toBuffer());
    expect(await draw({ model: "dashscope", references: [id] })).toMatchObject({ status: "Succeeded" });
  });

  it("come to OpenAI's edit route in JSON, as a data URL or a file, and never as a link", async () => {
    const edit = async (images, more) =>
      (await caller.post("/openai/v1/images/edits", { model: "openai", prompt: "snow", images, ...more })).body;
    const inline = { image_url: `data:image/png;base64,${photo.toString("base64")}` };
    const { data } = await edit([inline, { file_id: photoId }], { input_fidelity: "high" });
    expect([Object.keys(data[0]), accounts.openai.references]).toEqual([["b64_json"], [photo, photo]]);
    expect((await edit([{ image_url: `${simulator.url}/a.png` }])).error.message).toContain("data URL");
    expect((await edit([inline], { mask: inline })).error.param).toBe("mask");
  });

  it("are refused by a model that takes none, or fewer", async () => {
    expect((await refusal({ model: "plain", references: [photoId] })).detail).toContain("not taken by plain");
    expect((await refusal({ model: "minimax", references: [photoId, photoId] })).detail).toContain("at most 1");
  });

  it("are turned upright, and lose their EXIF", async () => {
    const sideways = await twoColours().withMetadata({ orientation: 6 }).jpeg().toBuffer();
    const references = [(await upload(sideways)).id];
    const cover = await pictureOf(await draw({ references, width: 256, height: 512 }));
    expect([await colourAt(cover, 0.5, 0.1), await colourAt(cover, 0.5, 0.9)]).toEqual(["red", "blue"]);
    await draw({ model: "openai", references });
    const { width, exif } = await sharp(accounts.openai.references[0]).metadata();
    expect([width, exif]).toEqual([200, undefined]);
  });

  it("are copied at admission, and count by their hash", async () => {
    const earlier = await draw({ width: 256, height: 256, output: { format: "png" } });
    const { id: fileId } = await upload(await pictureOf(earlier));
    const held = await service.caller({ tenant: caller.tenant, approveAbove: 0 });
    const request = { requestId: "by-hash", prompt: "a kettle", model: "gemini" };
    const job = await held.submit("image", { ...request, references: [earlier.id] });
    expect((await held.submit("image", { ...request, references: [fileId] })).id).toBe(job.id);
    await caller.request("DELETE", `/v1/jobs/${earlier.id}`);
    await service.admin.post(`/v1/admin/jobs/${job.id}/approve`);
    expect((await caller.settled(job.id)).status).toBe("Succeeded");
    expect((await held.submit("image", { ...request, references: [earlier.id] })).id).toBe(job.id);
    const quotes = [fileId, photoId].map((id) => refusal({ model: "gemini", basedOn: job.id, references: [id] }));
    expect((await Promise.all(quotes)).map(({ calls }) => calls)).toEqual([0, 1]);
  });

  it("carry an open review with them", async () => {
    const reviewed = await service.caller({ tenant: caller.tenant, review: true });
    const { id } = await reviewed.submit("image", { prompt: "unseen", model: "cover", width: 256, height: 256 });
    await expect.poll(async () => (await caller.job(id)).stage).toBe("awaiting_review");
    const borrower = await caller.submit("image", {
      prompt: "mine",
      model: "cover",
      width: 256,
      height: 256,
      references: [id],
    });
    await expect.poll(async () => (await caller.job(borrower.id)).stage).toBe("awaiting_review");
  });
});

describe.concurrent("a vendor's particular models", () => {
  it("fails at once, and for nothing, where fal has no such path", async ({ expect }) => {
    expect(await draw({ model: "typo" })).toMatchObject({
      status: "Failed",
      error: { code: "provider_rejected", message: expect.stringContaining("Path /deev not found") },
      cost: { charged: 0 },
    });
  });

  it.for([
    ["banana", 768, 1344],
    ["qwen-max", 1664, 928],
    ["qwen-plus", 1328, 1328],
  ])("gets from %s the %ix%i that was asked for", async ([model, width, height], { expect }) => {
    expect((await draw({ model, width, height })).outputs).toMatchObject([{ width, height }]);
  });
});

describe("output", () => {
  it.for([
    ["minimax", [3000, 3000], [2048, 2048]],
    ["minimax", [300, 100], [1536, 512]],
    ["dashscope", [512, 512], [768, 768]],
    ["openai", [3000, 3000], [2880, 2880]],
    ["gemini", [1920, 1080], [1376, 768]],
  ])("buys the nearest size that %s makes to %j", async ([model, [width, height], bought]) => {
    const held = await service.caller({ approveAbove: 0 });
    const { input } = await held.submit("image", { prompt: "a kettle", model, output: { width, height } });
    expect([input.width, input.height]).toEqual(bought);
  });

  it("refits the bought picture for free, also after a maxBytes that could not be met", async () => {
    const { bills } = accounts.minimax;
    const before = bills.length;
    const request = { model: "minimax", title: "第一集" };
    const failed = await draw({ ...request, output: { width: 1000, height: 500, maxBytes: 1_000 } });
    expect(failed).toMatchObject({
      status: "Failed",
      nextAction: "fix_and_resubmit",
      error: { message: expect.stringContaining("with reuse") },
    });
    const refit = await draw({
      ...request,
      basedOn: failed.id,
      output: { width: 2100, height: 2100, maxBytes: 60_000 },
    });
    expect(refit).toMatchObject({
      outputs: [{ width: 2100, height: 2100, mediaType: "image/jpeg" }],
      warnings: [],
      cost: { charged: 0 },
    });
    expect(refit.outputs[0].bytes).toSatisfy((bytes) => bytes > 40_000 && bytes <= 60_000);
    const unfitted = await draw({ model: "minimax", basedOn: refit.id });
    expect([unfitted.status, bills.length - before]).toEqual(["Succeeded", 1]);
  });
});
