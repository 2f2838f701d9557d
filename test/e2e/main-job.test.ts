import { createHash } from "node:crypto";
import { execa } from "execa";
import sharp from "sharp";
import { afterAll, expect, it } from "vitest";
import { download, Http } from "../support/http.ts";
import { startService } from "../support/service.ts";

const service = await startService();
afterAll(() => service.stop());
const caller = await service.caller();
const hello = { text: "Mind the gap.", voiceId: "narrator" };

it.for([
  ["narrator", "wav", "Mind the gap between the train and the platform."],
  ["guest", "mp3", "Mind the gap between the train and the platform."],
  ["narrator_zh", "mp3", "车门即将关闭，请注意安全。"],
  ["guest_zh", "wav", "车门即将关闭，请注意安全。"],
])("%s speaks, as %s, a file that the receipt describes", async ([voiceId, format, text]) => {
  const receipt = await caller.run("speech", { text, voiceId, format, metadata: { episode: "12" } });
  expect(receipt).toMatchObject({ status: "Succeeded", nextAction: "fetch_outputs", metadata: { episode: "12" } });
  const [output] = receipt.outputs;
  const bytes = await download(output.url);
  expect(output).toMatchObject({
    mediaType: format === "wav" ? "audio/wav" : "audio/mpeg",
    bytes: bytes.length,
    sha256: createHash("sha256").update(bytes).digest("hex"),
    voiceVersion: voiceId,
  });
  const decoded = await execa("ffmpeg", ["-i", "-", "-f", "u8", "-ar", "8000", "-ac", "1", "-"], {
    input: bytes,
    encoding: "buffer",
  });
  expect(output.duration).toBeGreaterThan(2);
  expect(Math.abs(decoded.stdout.length / 8000 - output.duration)).toBeLessThan(0.1);
});

it("draws the same cover for the same prompt and seed, and typesets a title on it", async () => {
  const request = { prompt: "雨夜的旧书店", width: 600, height: 800, seed: 7 };
  const [first, second, titled] = await Promise.all(
    [request, request, { ...request, title: "第一集 R&D", count: 2 }].map((body) => caller.run("image", body)),
  );
  expect(second.outputs[0].sha256).toBe(first.outputs[0].sha256);
  expect(titled.outputs).toHaveLength(2);
  expect(titled.outputs[0].sha256).not.toBe(first.outputs[0].sha256);
  expect(await sharp(await download(titled.outputs[0].url)).metadata()).toMatchObject({ width: 600, height: 800 });
});

it("serves ranges of a file, with no key", async () => {
  const [{ url, bytes }] = (await caller.run("speech", hello)).outputs;
  const part = await fetch(url, { headers: { range: "bytes=8-11" } });
  expect([part.status, part.headers.get("content-range"), await part.text()]).toEqual([
    206,
    `bytes 8-11/${bytes}`,
    "WAVE",
  ]);
  expect((await fetch(url, { headers: { range: `bytes=${bytes}-` } })).status).toBe(416);
  expect((await fetch(`${service.url}/files/..%2Fadmin-key`)).status).toBe(404);
});

it("lists newest first, by page and by filter", async () => {
  const own = await service.caller();
  await own.run("speech", { ...hello, requestId: "a" });
  await own.run("image", { prompt: "x", requestId: "b" });
  await own.run("speech", { ...hello, requestId: "c" });
  const list = async (query: string) => (await own.get(`/v1/jobs?${query}`)).body;
  const ids = async (query: string) => (await list(query)).jobs.map((job) => job.requestId);

  expect(await ids("limit=2")).toEqual(["c", "b"]);
  expect(await list(`limit=2&cursor=${(await list("limit=2")).nextCursor}`)).toMatchObject({
    jobs: [{ requestId: "a" }],
    nextCursor: null,
  });
  expect(await ids("kind=speech&status=Succeeded")).toEqual(["c", "a"]);
  expect(await ids("status=Pending")).toEqual([]);
  expect(await ids("requestId=b")).toEqual(["b"]);
});

it("deletes a job's input and files, and keeps its requestId used", async () => {
  const request = { text: "Forget this line.", voiceId: "narrator", format: "mp3", requestId: "to-delete" };
  const { id, outputs } = await caller.run("speech", request);
  expect((await caller.request("DELETE", `/v1/jobs/${id}`)).body).toMatchObject({ input: null, outputs: [] });
  expect((await fetch(outputs[0].url)).status).toBe(404);
  expect(await service.storage.list(outputs[0].url.split("/").at(-1).slice(0, 16))).toEqual([]);
  expect(JSON.stringify(await service.redis.hgetall(`onetake:job:${id}`))).not.toContain("Forget");
  expect(await caller.submit("speech", request)).toMatchObject({ id, input: null });
});

it("keeps tenants apart, and stops a revoked key", async () => {
  const { id } = await caller.run("speech", hello);
  const other = await service.caller();
  expect((await other.get(`/v1/jobs/${id}`)).status).toBe(404);
  expect((await other.request("DELETE", `/v1/jobs/${id}`)).status).toBe(404);
  expect((await other.get("/v1/admin/keys")).body.code).toBe("forbidden");
  expect((await new Http(service.url).get("/v1/models", { "x-api-key": other.key })).status).toBe(200);

  await service.admin.request("DELETE", `/v1/admin/keys/${other.keyId}`);
  expect((await other.get("/v1/models")).body).toMatchObject({ status: 401, code: "unauthorized" });
  const listed = JSON.stringify((await service.admin.get("/v1/admin/keys")).body);
  expect(listed).toContain(other.keyId);
  expect(listed).not.toContain(other.key);
});

it("describes itself with no key and no CDN", async () => {
  const anyone = new Http(service.url);
  const { body } = await anyone.get("/openapi.json");
  expect(body.openapi).toBe("3.1.0");
  expect(body.paths["/v1/jobs/speech"].post.requestBody.content["application/json"].schema.required).toEqual([
    "requestId",
    "text",
    "voiceId",
  ]);
  const links = [...(await anyone.get("/docs")).body.matchAll(/(?:src|href)="(?!data:)([^"]+)"/g)].map(
    ([, link]) => link,
  );
  expect(await Promise.all(links.map(async (link) => (await anyone.get(link)).status))).toEqual([200, 200, 200]);
});

it("gives examples that are taken as they stand", async () => {
  const { paths } = (await new Http(service.url).get("/openapi.json")).body;
  const refusals = [];
  for (const [path, operations] of Object.entries(paths)) {
    for (const [method, { requestBody, description, parameters }] of Object.entries(operations)) {
      const example = requestBody?.content["application/json"]?.example;
      if (!example) continue;
      const name = parameters?.find((each) => each.in === "path")?.schema.example;
      const who = description === "Needs the admin key." ? service.admin : caller;
      const { status, body } = await who.request(method.toUpperCase(), path.replace(/{\w+}/, name ?? "none"), example);
      // A route that needs the ID of a job or a draft has read its body before it finds none.
      if (status >= 300 ? status !== 404 : body.status === "error")
        refusals.push(`${path}: ${body.detail ?? body.message}`);
    }
  }
  expect(refusals).toEqual(["/v1/drafts: platform names no channel; this tenant has none."]);
});

it("shows Bull Board to the admin alone, read-only", async () => {
  const anyone = new Http(service.url);
  const signIn = (key?: string) =>
    anyone.post("/admin/sign-in", `key=${key}`, { "content-type": "application/x-www-form-urlencoded" });
  expect((await anyone.get("/admin/queues", { accept: "text/html" })).headers.get("location")).toBe(
    "/admin/sign-in?next=queues",
  );
  expect((await anyone.get("/admin/queues/api/queues")).status).toBe(401);
  expect((await caller.get("/admin/queues/api/queues")).status).toBe(403);
  expect((await signIn(caller.key)).headers.get("set-cookie")).toBeNull();

  const cookie = (await signIn(service.admin.key)).headers.get("set-cookie")!.split(";")[0];
  const { queues } = (await anyone.get("/admin/queues/api/queues", { cookie })).body;
  expect(queues.map(({ name }) => name)).toEqual(["tts-builtin", "image-builtin", "finish", "webhook"]);
  expect((await service.admin.request("PUT", "/admin/queues/api/queues/finish/pause")).status).toBe(405);
  await service.admin.request("PUT", "/admin/queues/api/queues/pause");
  expect(await service.queues.get("finish").isPaused()).toBe(false);
});
