import { readdirSync } from "node:fs";
import { serveOnLoopback } from "@onetake/testing/loopback";
import { execa } from "execa";
import { afterAll, expect, it } from "vitest";
import { startSimulator } from "../simulator/index.ts";
import { tone } from "../simulator/media.ts";
import { catalogueOf } from "../support/catalogue.ts";
import { ADMIN_KEY } from "../support/http.ts";
import { ONETAKE } from "../support/processes.ts";
import { startService } from "../support/service.ts";

const simulator = await startSimulator();
const { catalogue, variables } = catalogueOf({ studio: simulator.account("openai") });
const service = await startService({
  catalogue: { ...catalogue, limits: { openCalls: 1_000 } },
  variables,
  idle: true,
});
afterAll(() => service.stop().then(simulator.stop));

const dialogue = (turns: number) => ({ script: "Ana: Hello.\n".repeat(turns), voiceMapping: { Ana: "studio" } });
const roles = (count: number) =>
  Object.fromEntries(Array.from({ length: count }, (_, at) => [at ? `r${at}` : "Ana", "studio"]));

it.for([
  ["500", { voiceMapping: roles(500) }, { voiceMapping: roles(501) }],
  ["2,000", {}, { voiceMapping: roles(40_000) }],
  ["1,000", dialogue(1_000), dialogue(1_001)],
  ["10,000", { script: `Ana: ${"a\n".repeat(9_999)}` }, { script: `Ana: ${"a\n".repeat(24_000)}` }],
  ["gapSeconds", { ...dialogue(361), gapSeconds: 10 }, { ...dialogue(1_000), gapSeconds: 10 }],
  ["script", {}, { script: `[a${"\u0301".repeat(49_950)}] Hello.` }],
])("quotes a dialogue within a limit, and names %s past it", async ([named, inside, outside]) => {
  const caller = await service.caller();
  const quote = (fields) => caller.post("/v1/jobs/dialogue", { requestId: "r", ...dialogue(1), ...fields });
  expect((await quote(inside)).body).toMatchObject({ dryRun: true });
  const { status, body } = await quote(outside);
  expect([Math.floor(status / 100), JSON.stringify(body)]).toEqual([4, expect.stringContaining(named)]);
});

it("caps one tenant's open calls, and frees them when its job ends", async () => {
  const [busy, other] = [await service.caller(), await service.caller()];
  const submit = (caller, requestId: string) =>
    caller.post("/v1/jobs/dialogue", { requestId, confirmExecution: requestId, ...dialogue(600) });
  const first = await submit(busy, "a");
  expect([first.status, (await submit(busy, "b")).status, (await submit(other, "b")).status]).toEqual([202, 429, 202]);
  await busy.post(`/v1/jobs/${first.body.id}/cancel`);
  expect((await submit(busy, "b")).status).toBe(202);
});

it("refuses a whole batch that is nested too deep, and names the limit", async () => {
  const caller = await service.caller();
  const item = (id: string, rest = "") =>
    `{"kind":"speech","requestId":"${id}","confirmExecution":"${id}","voiceId":"studio","text":"Hi."${rest}}`;
  const deep = `,"metadata":{"a":${"[".repeat(10_000)}${"]".repeat(10_000)}}`;
  const reply = await fetch(`${service.url}/v1/jobs/batch`, {
    method: "POST",
    headers: { authorization: `Bearer ${caller.key}` },
    body: `{"jobs":[${item("a")},${item("b", deep)},${item("c")}]}`,
  });
  expect([reply.status, (await reply.json()).detail]).toEqual([400, expect.stringContaining("32 deep")]);
  expect((await caller.get("/v1/jobs")).body.jobs).toEqual([]);
});

it("revokes and switches off while Redis is full, and says that it is not ready", async ({ onTestFinished }) => {
  const { keyId } = await service.caller();
  await service.redis.config("SET", "maxmemory", "1");
  onTestFinished(async () => void (await service.redis.config("SET", "maxmemory", "0")));
  const revoked = await service.admin.request("DELETE", `/v1/admin/keys/${keyId}`);
  const switched = await service.admin.request("PUT", "/v1/admin/kinds/image", { enabled: false });
  const ready = await fetch(`${service.url}/readyz`);
  const doctor = await execa(process.execPath, [ONETAKE, "doctor"], {
    env: { ONETAKE_URL: service.url, ONETAKE_KEY: ADMIN_KEY },
    reject: false,
  });
  expect(doctor.stdout).toContain("maxmemory");
  expect([revoked.status < 300, switched.status, ready.status, await ready.text()]).toEqual([
    true,
    200,
    503,
    expect.stringContaining("full"),
  ]);
});

it("leaves no copies behind when a full Redis refuses a retake", async ({ onTestFinished }) => {
  const working = await startService();
  onTestFinished(working.stop);
  const caller = await working.caller();
  const line = { text: "Hello.", voiceId: "narrator" };
  const { id } = await caller.run("speech", line);
  const files = () => readdirSync(working.folder, { recursive: true }).filter((name) => name.endsWith(".wav"));
  const before = files();
  await working.redis.config("SET", "maxmemory", "1");
  const { status } = await caller.post("/v1/jobs/speech", {
    ...line,
    basedOn: id,
    requestId: "r",
    confirmExecution: "r",
  });
  await working.redis.config("SET", "maxmemory", "0");
  expect([status, before.length, files()]).toEqual([503, 1, before]);
});

it("refuses reused audio of over 12 hours, and loses no new audio that proves so long", async ({ onTestFinished }) => {
  const audio = await tone({ format: "wav", seconds: 500, sampleRate: 8_000, silence: [0.5, 500] });
  let calls = 0;
  const provider = await serveOnLoopback((_, response) => void response.end(audio, () => calls++));
  const working = await startService({
    catalogue: {
      providers: { own: { type: "openai", baseUrl: provider.url } },
      voices: { studio: { provider: "own", model: "any", voice: "any", pricePerMillionChars: 1 } },
    },
  });
  onTestFinished(() => working.stop().then(provider.stop));
  const caller = await working.caller();
  const base = await caller.run("speech", { voiceId: "studio", text: "Hello." });
  const quote = (fields) => caller.post("/v1/jobs/dialogue", { requestId: "r", basedOn: base.id, ...fields });
  expect((await quote(dialogue(86))).body).toMatchObject({ reusedCalls: 86 });
  expect((await quote(dialogue(87))).body.detail).toContain("12 hours");

  const { script, voiceMapping } = dialogue(86);
  const long = await caller.run("dialogue", { script: `${script}Ana: More.`, voiceMapping, basedOn: base.id });
  expect(long).toMatchObject({
    nextAction: "fix_and_resubmit",
    error: { message: expect.stringContaining('"More." in turn 87') },
  });
  const part = await caller.run("speech", { voiceId: "studio", text: "More.", basedOn: long.id });
  expect([part.status, calls]).toEqual(["Succeeded", 2]);
});
