import { afterAll, expect, it } from "vitest";
import { startService } from "../support/service.ts";

const service = await startService({ idle: true });
afterAll(() => service.stop());

/** The list of a tenant's refusals is all that a refusal may write. */
const countKeys = async () => (await service.redis.keys("*")).filter((key) => !key.includes(":refusals:")).length;

const envelope = { requestId: "r", confirmExecution: "r" };
const speech = { ...envelope, text: "Hello.", voiceId: "narrator" };
const image = { ...envelope, prompt: "A harbour" };
const inGbk = Buffer.concat([Buffer.from('{"text":"'), Buffer.from("c4e3bac3", "hex"), Buffer.from('"}')]);

it.for([
  ["width alone", "image", { ...image, width: 512 }, "invalid_request", "height is required with width"],
  ["a small size", "image", { ...image, width: 100, height: 512 }, "invalid_request", "from 256 to 4,096"],
  ["a long prompt", "image", { ...image, prompt: "a".repeat(1501) }, "invalid_request", "1,500 or fewer"],
  ["an unknown model", "image", { ...image, model: "constructor" }, "model_not_found", "use cover"],
  ["blank text", "speech", { ...speech, text: " \u3000\u200b\n" }, "invalid_request", "text is blank"],
  ["only punctuation", "speech", { ...speech, text: "……！" }, "invalid_request", "only punctuation"],
  [
    "2,001 characters",
    "speech",
    { ...speech, text: "a".repeat(2001) },
    "invalid_request",
    "has 2,001 characters; shorten it to 2,000",
  ],
  ["an unknown voice", "speech", { ...speech, voiceId: "bob" }, "voice_not_found", "narrator, guest"],
  ["an unknown format", "speech", { ...speech, format: "ogg" }, "invalid_request", "one of: wav, mp3"],
  ["an unknown field", "speech", { ...speech, pitch: 2 }, "invalid_request", "pitch is not a known field"],
  ["Chinese for an English voice", "speech", { ...speech, text: "你好" }, "invalid_request", "narrator_zh"],
  ["Russian for an English voice", "speech", { ...speech, text: "Привет" }, "invalid_request", "no other voice"],
  ["Thai in a title", "image", { ...image, title: "第1集 Café 🎙️ ก" }, "invalid_request", "remove ก."],
  ["a wrong confirmation", "speech", { ...speech, confirmExecution: "yes" }, "invalid_request", "must equal requestId"],
  ["a broken character", "speech", { ...speech, requestId: "\ud83d" }, "invalid_request", "surrogate"],
  ["large metadata", "speech", { ...speech, metadata: { a: "字".repeat(700) } }, "invalid_request", "over 2 kB"],
  ["broken JSON", "speech", '{"text": "a",}', "invalid_request", "not valid JSON"],
  ["GBK", "speech", inGbk, "invalid_request", "not UTF-8"],
  ["an oversized body", "speech", { ...speech, text: "a".repeat(1_100_000) }, "too_large", "over 1 MB"],
] as const)("refuses %s, says what to change, and stores nothing", async ([, kind, body, code, advice]) => {
  const caller = await service.caller();
  const keys = await countKeys();
  const reply = await caller.post(`/v1/jobs/${kind}`, body);
  expect(reply.headers.get("content-type")).toContain("application/problem+json");
  expect(reply.body).toMatchObject({
    status: code === "too_large" ? 413 : 400,
    code,
    detail: expect.stringContaining(advice),
  });
  expect(await countKeys()).toBe(keys);
  expect(await service.redis.keys("bull:*:wait")).toEqual([]);
});

it("quotes by default, storing nothing, and counts code points", async () => {
  const caller = await service.caller();
  const keys = await countKeys();
  const { status, body } = await caller.post("/v1/jobs/speech", {
    ...speech,
    text: "😀a".repeat(1000),
    confirmExecution: undefined,
  });
  expect([status, body]).toMatchObject([200, { dryRun: true, calls: 1, cost: { estimated: 0 }, existingJobId: null }]);
  expect(await countKeys()).toBe(keys);
});

it.for(["123", "a:b", "第一集", "wait", "meta", "__proto__"])(
  "takes %s as a requestId, once per tenant",
  async (requestId) => {
    const [one, other] = await Promise.all([service.caller(), service.caller()]);
    const { id } = await one.submit("speech", { ...speech, requestId });
    expect((await one.submit("speech", { ...speech, requestId })).id).toBe(id);
    expect((await other.submit("speech", { ...speech, requestId })).id).not.toBe(id);
    expect((await one.get(`/v1/jobs?requestId=${encodeURIComponent(requestId)}`)).body.jobs).toMatchObject([
      { id, requestId },
    ]);
  },
);

it("replays a request whatever its key order and spelled-out defaults, and refuses any other", async () => {
  const caller = await service.caller();
  const first = await caller.post("/v1/jobs/image", { ...image, metadata: { a: "1", b: "2" } });
  expect([first.status, first.headers.get("idempotent-replayed")]).toEqual([202, null]);
  const { id } = first.body;

  const spelledOut = { metadata: { b: "2", a: "1" }, height: 1024, width: 1024, count: 1, model: "cover", ...image };
  const replay = await caller.post("/v1/jobs/image", spelledOut);
  expect([replay.body.id, replay.headers.get("idempotent-replayed")]).toEqual([id, "true"]);
  expect((await caller.post("/v1/jobs/image", { ...spelledOut, confirmExecution: undefined })).body.existingJobId).toBe(
    id,
  );

  for (const [kind, body] of [
    ["image", { ...spelledOut, seed: 1 }],
    ["image", { ...spelledOut, model: "gone" }],
    ["speech", speech],
  ]) {
    expect((await caller.post(`/v1/jobs/${kind}`, body)).body).toMatchObject({
      status: 409,
      code: "request_id_conflict",
      jobId: id,
    });
  }
});

it("cancels a queued job, and gives a caller one retry and the admin any number", async () => {
  const caller = await service.caller();
  const { id } = await caller.submit("speech", speech);
  const act = async (who, action: string) => (await who.post(`/v1/jobs/${id}/${action}`)).body;
  expect(await act(caller, "retry")).toMatchObject({ code: "wrong_state" });
  expect((await caller.request("DELETE", `/v1/jobs/${id}`)).body).toMatchObject({ code: "wrong_state" });
  expect(await act(caller, "cancel")).toMatchObject({
    status: "Failed",
    error: { code: "canceled" },
    nextAction: "retry",
  });
  expect(await act(caller, "retry")).toMatchObject({
    status: "Pending",
    stage: "queued",
    error: null,
    finishedAt: null,
  });
  await act(caller, "cancel");
  expect(await act(caller, "retry")).toMatchObject({ code: "retry_used" });
  expect(await act(service.admin, "retry")).toMatchObject({ status: "Pending" });

  await service.startWorkers();
  expect(await caller.settled(id)).toMatchObject({ status: "Succeeded" });
  expect(await caller.events(id, "sent")).toHaveLength(1);
});
