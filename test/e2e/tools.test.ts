import { mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { Client as ClientV1 } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport as StdioV1 } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport as HttpV1 } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { inspectAudio } from "@onetake/media";
import { freePort } from "@onetake/testing/free-port";
import { execa } from "execa";
import { afterAll, expect, it } from "vitest";
import { startSimulator } from "../simulator/index.ts";
import { catalogueOf } from "../support/catalogue.ts";
import { download, Http } from "../support/http.ts";
import { ONETAKE } from "../support/processes.ts";
import { startService } from "../support/service.ts";

const simulator = await startSimulator();
const [studio, slow, flaky] = [0, 1, 2].map(() => simulator.account("openai"));
const [service, builtin] = await Promise.all([startService(catalogueOf({ studio, slow, flaky })), startService()]);
afterAll(() => Promise.all([service.stop(), builtin.stop()]).then(simulator.stop));
const caller = await service.caller();

const cwd = mkdtempSync(join(tmpdir(), "onetake-test-"));
const printed = await execa(process.execPath, [ONETAKE, "mcp", "--print-config"], {
  cwd,
  env: { ONETAKE_URL: service.url, ONETAKE_KEY: caller.key },
});
const stdio = { ...JSON.parse(printed.stdout).mcpServers.onetake, cwd: "/" };
const http = (who: Http) =>
  [new URL(`${who.url}/mcp`), { requestInit: { headers: { authorization: `Bearer ${who.key}` } } }] as const;
const info = { name: "test", version: "1" };
const tool = async (name: string, given: object, who: Http = caller) =>
  (await who.post(`/v1/tools/${name}`, given)).body;
const confirmed = (id: string) => ({ request_id: id, confirm_execution: id });

it.concurrent(
  "answers `pending` for a slow job, which a client that hangs up neither cancels nor repeats",
  async ({ expect }) => {
    const release = slow.hold();
    const call = { name: "synthesize_voice", arguments: { text: "Slow.", voice_id: "slow", ...confirmed("slow") } };
    const [quitter, patient] = [new Client(info), new ClientV1(info)];
    await Promise.all([
      quitter.connect(new StreamableHTTPClientTransport(...http(caller))),
      patient.connect(new HttpV1(...http(caller))),
    ]);
    const abandoned = quitter.callTool(call).catch(() => "hung up");
    await expect.poll(() => slow.bills).toHaveLength(1);
    await quitter.close();
    expect(await abandoned).toBe("hung up");

    const { structuredContent: pending } = await patient.callTool(call);
    expect(pending).toMatchObject({
      status: "pending",
      task_id: expect.stringMatching(/^job_/),
      message: expect.stringContaining("Never start another"),
    });
    release();
    expect(await tool("get_task", { request_id: "slow", task_id: "" })).toMatchObject({
      status: "success",
      task_id: pending.task_id,
    });
    expect(slow.bills).toHaveLength(1);
    await patient.close();
  },
);

it.concurrent.for([
  [
    "SDK 2 over HTTP",
    () => [
      new Client(info, { versionNegotiation: { mode: "auto" } }),
      new StreamableHTTPClientTransport(...http(caller)),
    ],
  ],
  ["SDK 2 over stdio", () => [new Client(info), new StdioClientTransport(stdio)]],
  ["SDK 1 over HTTP", () => [new ClientV1(info), new HttpV1(...http(caller))]],
  ["SDK 1 over stdio", () => [new ClientV1(info), new StdioV1(stdio)]],
] as const)(
  "%s goes from a quote to a file, and repeats for free",
  async ([text, open], { expect, onTestFinished }) => {
    const [client, transport] = open();
    const noise: Error[] = [];
    client.onerror = (error) => noise.push(error);
    await client.connect(transport);
    onTestFinished(() => client.close());
    expect((await client.listTools()).tools).toHaveLength(9);
    const say = (more: object) =>
      client.callTool({ name: "synthesize_voice", arguments: { text, voice_id: "studio", ...more } });
    const bills = () => studio.bills.filter((bill) => bill.text === text).length;

    const { structuredContent: quote } = await say({});
    expect([quote.status, bills()]).toEqual(["quoted", 0]);
    const { structuredContent: done } = await say(confirmed(quote.request_id));
    expect((await inspectAudio(await download(done.audio_path))).duration).toBe(done.duration);
    expect([(await say(confirmed(quote.request_id))).structuredContent, bills()]).toEqual([done, 1]);
    expect(await say({ voice_id: "bob" })).toMatchObject({
      isError: true,
      structuredContent: { message: expect.stringMatching(/^voice_id .*studio, slow/) },
    });
    expect(noise).toEqual([]);
  },
);

it.concurrent(
  "lists small schemas with nothing that model APIs refuse, and no URL, path or secret",
  async ({ expect }) => {
    const client = new ClientV1(info);
    await client.connect(new HttpV1(...http(await builtin.caller())));
    const { tools } = await client.listTools();
    await client.close();
    const listed = JSON.stringify(tools);
    expect(Buffer.byteLength(listed)).toBeLessThan(12_000);
    expect(listed).not.toMatch(/"(oneOf|anyOf|allOf|\$ref|\$schema|const|propertyNames|exclusiveMinimum)"|"type":\[/);
    expect(tools[0].inputSchema.properties).toMatchObject({
      text: { maxLength: 2000 },
      voice_id: { enum: ["narrator", "guest", "narrator_zh", "guest_zh"] },
    });
    for (const { inputSchema, annotations } of tools) {
      expect(Object.keys(inputSchema.properties).join()).not.toMatch(/url|path|key|secret|action/);
      expect(Object.keys(annotations)).toHaveLength(4);
    }
  },
);

it.concurrent("keeps results under 4 kB, and takes what workflow builders send", async ({ expect }) => {
  const agent = await builtin.caller();
  const results = [
    await tool(
      "generate_image",
      { prompt: "雨", width: "512", height: 512, model: "", title: null, ...confirmed("字".repeat(160)) },
      agent,
    ),
    await tool(
      "synthesize_multi_voice",
      { script: "【甲】你好\n【乙】略", voice_mapping: '{"甲":"narrator_zh","乙":null}', ...confirmed("d") },
      agent,
    ),
    await tool("list_media_models", {}, agent),
    await tool(
      "get_task",
      Object.fromEntries(Array.from({ length: 50 }, (_, at) => [`${at}${'字"'.repeat(500)}`, 1])),
      agent,
    ),
    await tool("generate_image", { prompt: "雨", confirm_execution: "x" }, agent),
    await tool("resend_task", {}, agent),
  ];
  expect(results.map(({ status }) => status)).toEqual(["success", "success", "success", "error", "error", "error"]);
  expect(results[1].subtitles_url).toMatch(/\.vtt$/);
  for (const result of results)
    expect(Buffer.byteLength(JSON.stringify([result, JSON.stringify(result)]))).toBeLessThan(3_900);
});

it.concurrent("leads a model that retypes its arguments back to its task", async ({ expect }) => {
  const given = { text: "Typed once", voice_id: "studio", ...confirmed("retyped") };
  const { task_id } = await tool("synthesize_voice", given);
  expect(await tool("synthesize_voice", { ...given, text: "Typed once." })).toMatchObject({
    task_id,
    message: expect.stringContaining("Call get_task"),
  });
  expect(await tool("get_task", { request_id: "retyped", task_id: "none" })).toMatchObject({
    status: "success",
    task_id,
  });
  expect((await tool("get_task", { task_id: "retyped" })).message).toContain("Do not start another task");
  expect((await tool("synthesize_voice", { text: "Hi", voiceId: "studio" })).message).toContain(
    "voiceId is not a known field",
  );
});

it.concurrent("only checks an uncertain task", async ({ expect }) => {
  flaky.fail("reset_after");
  const { status, task_id } = await tool("synthesize_voice", {
    text: "Lost.",
    voice_id: "flaky",
    ...confirmed("lost"),
  });
  expect([status, (await tool("recover_task", { task_id })).status, flaky.bills.length]).toEqual([
    "uncertain",
    "uncertain",
    1,
  ]);
});

it("refuses a missing key, the admin key and a foreign Origin, and lists the tools in each format", async () => {
  const ping = { jsonrpc: "2.0", id: 1, method: "ping" };
  expect((await new Http(service.url).post("/mcp", ping)).status).toBe(401);
  expect((await service.admin.post("/mcp", ping)).status).toBe(403);
  expect((await caller.post("/mcp", ping, { origin: "https://elsewhere.example" })).status).toBe(403);
  const listed = async (format: string) => (await caller.get(`/v1/tools?format=${format}`)).body;
  const { parameters } = (await listed("openai")).tools[0].function;
  expect((await listed("anthropic")).tools[0].input_schema).toEqual(parameters);
  expect(
    (await listed("openapi")).paths["/v1/tools/synthesize_voice"].post.requestBody.content["application/json"].schema,
  ).toEqual(parameters);
});

it("says on stdio when the service is not up", async ({ onTestFinished }) => {
  const client = new ClientV1(info);
  await client.connect(
    new StdioV1({
      ...stdio,
      env: { ...stdio.env, ONETAKE_URL: `http://127.0.0.1:${await freePort()}` },
      stderr: "ignore",
    }),
  );
  onTestFinished(() => client.close());
  await expect(client.listTools()).rejects.toThrow("Onetake is not up");
});
