import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { text as readText } from "node:stream/consumers";
import { Catalogue, starterCatalogue } from "@onetake/catalogue";
import { CatalogueFile } from "@onetake/config";
import { serveOnLoopback } from "@onetake/testing/loopback";
import { afterAll, describe, expect, it } from "vitest";
import { parse } from "yaml";
import { startSimulator } from "../simulator/index.ts";
import { picture, tone } from "../simulator/media.ts";
import { catalogueOf } from "../support/catalogue.ts";
import { download } from "../support/http.ts";
import { startService } from "../support/service.ts";
import { workspacesFor } from "../support/workspace.ts";

/** It takes a form, answers errors inside a 200, and gives bare samples as base64 in a list. */
const heard: URLSearchParams[] = [];
const odd = await serveOnLoopback(async (request, response) => {
  const form = new URLSearchParams(await readText(request));
  heard.push(form);
  const samples = await tone({ format: "pcm", seconds: form.get("q").length * 0.06, sampleRate: 16_000 });
  response.end(
    JSON.stringify(form.get("q").includes("taboo") ? { rc: 451 } : { rc: 0, out: [{ b: samples.toString("base64") }] }),
  );
});

const simulator = await startSimulator();
const NAMES = ["plain", "edit", "bad", "cut", "lost", "restarted", "free", "resent"];
const comfy = Object.fromEntries(NAMES.map((name) => [name, simulator.account("comfyui")]));
const workflow = (name) => ({ workflow: join(import.meta.dirname, `../simulator/workflows/${name}.json`) });

function setUp(dialect = "old") {
  const { catalogue, variables } = catalogueOf(
    Object.fromEntries(NAMES.map((name) => [name, [comfy[name], { lateReplySeconds: 0 }]])),
  );
  const { providers, voices } = parse(starterCatalogue(["command"]));
  const speech = {
    path: "/speak",
    form: { q: "{{text}}", who: "{{voice}}", hz: "{{rate}}", dialect },
    result: { base64: "out.b", pcm: 16_000 },
  };
  const errors = [{ field: "rc", equals: 451, kind: "content_refused" }];
  Object.assign(catalogue.providers, providers, { odd: { type: "http", baseUrl: odd.url, speech, errors } });
  Object.assign(catalogue.voices, voices, {
    odd: { provider: "odd", voice: "7", pricePerMillionChars: 1_000, options: { rate: 16_000 } },
  });
  catalogue.imageModels.edit.options = workflow("edit");
  catalogue.imageModels.bad.options = workflow("missing-model");
  catalogue.imageModels.free.pricePerImage = 0;
  return { catalogue, variables };
}

const service = await startService({ ...setUp(), skipBackoffs: true });
afterAll(() => service.stop().then(() => Promise.all([simulator.stop(), odd.stop()])));
const caller = await service.caller();
const workspace = workspacesFor(service.url, caller.key);

async function reload(dialect: string, { keepsTemplates = true } = {}) {
  const { catalogue, variables } = setUp(dialect);
  await service.catalogue.replaceWith(
    new Catalogue(CatalogueFile.parse(catalogue), variables, keepsTemplates ? service.catalogue : undefined),
  );
}

it("makes a dialogue with Festival and a server of an odd protocol, and buys only the edit", async () => {
  const record = (answer) =>
    caller.run("dialogue", {
      script: `A: Is the lamp still lit?\nB: ${answer}`,
      voiceMapping: { A: "kal", B: "odd" },
      project: "lamp",
      speed: 1.25,
    });
  const first = await record("It is, and it has been lit all through the night.");
  expect(first).toMatchObject({ status: "Succeeded", suspect: [], cost: { charged: 0.049 } });
  const { turnTimes } = (await service.admin.get(`/v1/admin/jobs/${first.id}`)).body;
  expect(turnTimes.map(([, start, end]) => end - start)).toEqual([
    expect.closeTo(1.2, 0),
    expect.closeTo((49 * 0.06) / 1.25, 1),
  ]);
  const second = await record("It is not.");
  expect([second.cost.charged, (await caller.events(second.id, "sent")).length]).toEqual([0.01, 1]);
  expect((await caller.run("speech", { voiceId: "odd", text: "A taboo word." })).error.code).toBe("content_refused");
});

it("sends a queued call as it was admitted, and reuses nothing from before a change of its template", async () => {
  const reviewed = await service.caller({ approveAbove: 0 });
  const request = { voiceId: "odd", text: "Mind the gap.", reuse: true };
  const [queued, stranded] = [
    await reviewed.submit("speech", request),
    await reviewed.submit("speech", { ...request, text: "Stand back." }),
  ];
  const approve = async ({ id }) => (await service.admin.post(`/v1/admin/jobs/${id}/approve`), reviewed.settled(id));
  await reload("new");
  expect([(await approve(queued)).status, heard.at(-1).get("dialect")]).toEqual(["Succeeded", "old"]);
  expect([(await approve(await reviewed.submit("speech", request))).cost.charged, heard.at(-1).get("dialect")]).toEqual(
    [0.013, "new"],
  );

  await reload("new", { keepsTemplates: false });
  service.clock.aheadMs += 60_000;
  expect(await approve(stranded)).toMatchObject({
    status: "Failed",
    cost: { charged: 0 },
    error: { message: expect.stringContaining("nothing was sent") },
  });
});

it("writes a starter with its workflow and the schema, and shows a request without a service", async () => {
  const { run, read, cwd } = workspace();
  await run("init azure comfyui piper");
  expect(JSON.parse(read("onetake.schema.json"))).toEqual(JSON.parse((await run("schema")).stdout));
  const show = async (id) => (await run(`doctor --show ${id}`, { AZURE_SPEECH_KEY: "the-secret" })).stdout;
  const [azure, graph, piper] = await Promise.all(["azure_yunxi", "comfy_sdxl", "huayan"].map(show));
  expect(azure).toMatch(
    /^POST https:\S+\/cognitiveservices\/v1\nocp-apim-subscription-key: \*\*\*\n[^]*<voice name="zh-CN-YunxiNeural">Hello\. 你好。</,
  );
  expect(JSON.parse(graph.split("\n").at(-1)).prompt.canvas.inputs).toEqual({
    width: 1024,
    height: 1024,
    batch_size: 1,
  });
  expect(piper).toContain("printf %s 'Hello. 你好。' | piper -m zh_CN-huayan-medium -f output.wav");
  writeFileSync(join(cwd, "text-to-image.json"), '{"nodes": []}');
  expect(await run("doctor --show huayan")).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining("Export (API)"),
  });
});

describe.concurrent("ComfyUI", () => {
  const draw = async (model, more = {}) =>
    caller.final((await caller.submit("image", { model, prompt: "A kettle", width: 64, height: 64, ...more })).id);

  it("draws and speaks, anew for each take, and hands on none of its graph", async () => {
    const jobs = [
      await draw("plain", { count: 2 }),
      await draw("plain", { count: 2 }),
      await caller.run("speech", { voiceId: "plain", text: "Doors closing.", format: "mp3" }),
    ];
    expect(jobs.map(({ outputs }) => outputs.length)).toEqual([2, 2, 1]);
    expect(comfy.plain.bills).toHaveLength(3);
    for (const { url } of jobs.flatMap(({ outputs }) => outputs))
      expect((await download(url)).includes("house-secret")).toBe(false);
  });

  it("uploads a reference, and asks for one where the workflow needs it", async () => {
    const photo = await picture(80, 80, "png");
    const { body: file } = await caller.post("/v1/files", photo);
    expect((await draw("edit", { references: [file.id] })).status).toBe("Succeeded");
    expect(comfy.edit.references[0].subarray(0, 24)).toEqual(photo.subarray(0, 24));
    await expect(draw("edit")).rejects.toThrow("references must have a picture");
  });

  it("names the node at fault, and none of the server's paths", async () => {
    const refused = await draw("bad");
    comfy.cut.fail("task_failed", { match: "A fault" });
    const failed = await draw("cut", { prompt: "A fault" });
    expect([refused.error.message, failed.error.message]).toEqual([
      expect.stringContaining("Node 3 (CheckpointLoaderSimple): ckpt_name: value_not_in_list"),
      expect.stringContaining("node 1 (Draw), with OSError"),
    ]);
    expect([refused.cost.charged, failed.cost.charged]).toEqual([0, 0]);
    expect(
      JSON.stringify([refused, failed, await caller.events(refused.id), await caller.events(failed.id)]),
    ).not.toContain("/home/artist");
  });

  it.for(["reset_after", "cut_off", "bare_500"])(
    "looks a prompt up after %s, and does not send it again",
    async (fault) => {
      comfy.cut.fail(fault, { match: fault });
      expect(await draw("cut", { prompt: fault })).toMatchObject({ status: "Succeeded", cost: { charged: 0.01 } });
      expect(comfy.cut.bodies.filter((body) => JSON.stringify(body).includes(fault))).toHaveLength(1);
    },
  );

  it("finds the prompt in a later check, if the server could not be asked at the time", async () => {
    comfy.lost.fail("reset_after");
    comfy.lost.fail("html", { step: "poll", times: Infinity });
    const { id } = await caller.run("image", { model: "lost", prompt: "A kettle" });
    expect((await caller.job(id)).status).toBe("Uncertain");
    comfy.lost.heal();
    await caller.post(`/v1/jobs/${id}/recover`);
    await expect.poll(async () => (await caller.job(id)).status).toBe("Succeeded");
    expect(comfy.lost.stats.requests).toBe(1);
  });

  it("runs a prompt that it cannot find again only once a person has said so", async () => {
    comfy.resent.fail("reset_before");
    const { id, requestId } = await draw("resent");
    expect([(await caller.job(id)).status, comfy.resent.stats.requests]).toEqual(["Uncertain", 1]);
    await caller.post(`/v1/jobs/${id}/recover`, { action: "resend", confirmExecution: requestId });
    expect([(await caller.settled(id)).status, comfy.resent.bills.length]).toEqual(["Succeeded", 1]);
  });

  it.for([
    ["free", "Succeeded", 2],
    ["restarted", "Uncertain", 1],
  ])("after a restart, the model %s ends as %s", async ([model, status, requests]) => {
    const release = comfy[model].hold();
    const { id } = await caller.submit("image", { model, prompt: "A kettle" });
    await expect.poll(() => comfy[model].stats.polls).toBeGreaterThan(0);
    comfy[model].api.restart();
    release();
    expect([(await caller.settled(id)).status, comfy[model].stats.requests]).toEqual([status, requests]);
  });
});
