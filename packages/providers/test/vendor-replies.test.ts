import { once } from "node:events";
import { createServer, type IncomingMessage } from "node:http";
import type { AddressInfo } from "node:net";
import { describe, expect, it, onTestFinished } from "vitest";
import { decodeReply, encodeReply } from "../src/raw-reply.ts";
import { type VendorName, VENDORS } from "../src/registry.ts";

type Canned = [body: unknown, status?: number, headers?: Record<string, string>];

/** An adapter whose vendor gives these replies in turn. */
async function answering(type: VendorName, ...replies: Canned[]) {
  const requests: IncomingMessage[] = [];
  const server = createServer((request, response) => {
    const [body, status = 200, headers] = replies[requests.push(request) - 1]!;
    request.resume().on("end", () => response.writeHead(status, headers).end(JSON.stringify(body)));
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => void server.close());
  const baseUrl = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const settings = type === "microi" ? { osClient: "t" } : {};
  const adapter = VENDORS[type].open({ baseUrl, apiKey: "first", settings, at: "p", optionNames: {} });
  async function buy(order) {
    const purchase = adapter[order.medium];
    const { reply } = await purchase.send(order, attempt);
    // By way of a file, as a check reads it.
    return purchase.read(decodeReply(encodeReply(reply)));
  }
  return { requests, buy, ...adapter };
}

const deadline = Date.now() + 600_000;
const attempt = { deadline, idempotencyKey: "job_1.0.1", clientRequestId: "job_1.1.1" };
const SPEECH = { medium: "tts", provider: "p", voice: "v", voiceVersion: "1", text: "Hi", format: "wav" } as const;
const IMAGE = {
  medium: "image",
  provider: "p",
  model: "a/b",
  prompt: "tin",
  width: 512,
  height: 512,
  count: 1,
} as const;
const SPAN = { from: 1_000_000, to: 1_060_000 };
const ok = { base_resp: { status_code: 0 } };

describe("minimax", () => {
  it.for([1000, 1001, 9999])("takes code %i as perhaps billed", async (status_code) => {
    const { buy } = await answering("minimax", [{ base_resp: { status_code, status_msg: "oops" } }]);
    const message = expect.stringContaining(`code ${status_code}: "oops"`);
    expect(await buy(SPEECH)).toMatchObject({ kind: "unknown", message });
  });

  it("takes images that are all withheld as refused content", async () => {
    const { buy } = await answering("minimax", [{ ...ok, data: null, metadata: { failed_count: "1" } }]);
    expect(await buy(IMAGE)).toMatchObject({ kind: "content_refused" });
  });

  it("decodes large files, and reads a count given as a string", async () => {
    const bytes = Buffer.alloc(12_000_000, 7);
    const { buy } = await answering(
      "minimax",
      [{ ...ok, data: { audio: bytes.toString("hex") }, extra_info: { usage_characters: "4" } }],
      [{ ...ok, data: { image_base64: [bytes.toString("base64")] } }],
    );
    const outcomes = [await buy(SPEECH), await buy(IMAGE)];
    const seen = outcomes.map((it) => it.kind === "delivered" && [it.files[0]!.equals(bytes), it.billedUnits]);
    expect(seen).toEqual([
      [true, 4],
      [true, undefined],
    ]);
  });
});

describe("openai", () => {
  it.for([
    [{ detail: { error: "processing_error", message: "oops" } }, 500, "unavailable"],
    [{ detail: [{ loc: ["body", "voice"], msg: "oops" }] }, 422, "provider_rejected"],
    [{ error: "oops" }, 400, "provider_rejected"],
    [{ error: { code: 504, message: "oops", type: "" } }, 504, "unknown"],
  ] as const)("reads a compatible server's %j", async ([body, status, kind]) => {
    const { buy } = await answering("openai", [body, status]);
    expect(await buy(SPEECH)).toMatchObject({ kind, message: expect.stringContaining("oops") });
  });

  const broke = (code, type) => ({ error: { message: "upstream error", code, type } });
  it.for([
    ["new-api", [broke("do_request_failed", "new_api_error"), 500], { kind: "unknown" }],
    ["LiteLLM", [broke("500", null), 500], { kind: "unknown" }],
    ["LiteLLM's 503", [broke("503", null), 503], { kind: "unknown" }],
    ["Envoy", ["upstream connect error", 503], { kind: "unknown" }],
    ["OpenAI's 500", [broke(null, "server_error"), 500], { kind: "unknown" }],
    ["a 500 with Retry-After", ["", 500, { "retry-after": "7" }], { kind: "unknown" }],
    ["a 503 with Retry-After", ["", 503, { "retry-after": "7" }], { kind: "overloaded", waitMs: 7_000 }],
    ["OpenAI's own 503", [broke("server_is_overloaded", null), 503], { kind: "overloaded" }],
  ])("believes only the vendor's own word: %s", async ([, reply, outcome]) => {
    expect(await (await answering("openai", reply)).buy(SPEECH)).toMatchObject(outcome);
  });

  it("names itself and the attempt", async () => {
    const { buy, requests } = await answering("openai", [{}]);
    await buy(SPEECH);
    expect(requests[0].headers).toMatchObject({ "user-agent": "Onetake", "x-client-request-id": "job_1.1.1" });
  });

  it("keeps links for downloading", async () => {
    const { buy } = await answering("openai", [{ data: [{ b64_json: null, url: "/a.png" }] }]);
    expect(await buy(IMAGE)).toMatchObject({ checkpoint: { urls: ["/a.png"] } });
  });
});

describe("microi", () => {
  it("uses a rotated token from then on", async () => {
    const running = { Code: 2, Data: { Status: "Running" } };
    const { poll, requests } = await answering(
      "microi",
      [running, 200, { authorization: "next" }],
      [running],
      [running],
    );
    for (let looks = 0; looks < 3; looks++) await poll!("t", deadline);
    expect(requests.map(({ headers }) => headers.authorization)).toEqual([
      "Bearer first",
      "Bearer next",
      "Bearer next",
    ]);
  });

  it.for([
    [{ Code: 0, Data: { TaskId: "t", Status: "Failed" } }, { checkpoint: { taskId: "t" } }],
    [{ Code: 0, Data: { TaskId: "t", Status: "Unavailable" } }, { kind: "unknown" }],
    [{ Code: 0, Data: { TaskId: "t", Status: "Conflict" } }, { kind: "provider_rejected" }],
    [{ Code: 1, Data: { Images: [{ FilePath: "/k.jpg" }] } }, { checkpoint: { urls: ["/k.jpg"] } }],
  ])("reads a submit's %j", async ([body, outcome]) => {
    const { buy } = await answering("microi", [body]);
    expect(await buy(IMAGE)).toMatchObject(outcome!);
  });

  it.for([
    [{}, "unknown"],
    [{ UpstreamHttpStatus: 200 }, "unknown"],
    [{ UpstreamHttpStatus: 503 }, "unknown"],
    [{ UpstreamHttpStatus: 401 }, "provider_auth"],
    [{ UpstreamCode: 1024 }, "unknown"],
  ])("reads a task that failed with %j as %s", async ([upstream, kind]) => {
    const { poll } = await answering("microi", [{ Code: 0, Data: { Status: "Failed", ...upstream } }]);
    expect(await poll!("t", deadline)).toMatchObject({ failure: { kind } });
  });

  it("keeps no token in a stored reply", () => {
    const reply = { status: 200, headers: { authorization: "next", "trace-id": "t" }, body: Buffer.from("a\nb") };
    expect(decodeReply(encodeReply(reply))).toEqual({ ...reply, headers: { "trace-id": "t" } });
  });

  it("does not end a task over an expired token, or a recovery that fails", async () => {
    const recoverable: Canned = [{ Code: 0, Data: { Status: "Failed", CanRecoverResult: true } }];
    const { poll } = await answering("microi", [{ Code: 1001 }], recoverable, recoverable);
    expect([(await poll!("t", deadline)).kind, (await poll!("t", deadline)).kind]).toEqual([
      "unreachable",
      "unreachable",
    ]);
  });
});

describe("fal", () => {
  const typed = (type) => ({ detail: [{ loc: ["body"], msg: "oops", type }] });
  it.for([
    [404, { detail: "Path /x not found" }, "provider_rejected"],
    [400, { detail: "The size is too large" }, "provider_rejected"],
    [422, {}, "provider_rejected"],
    [422, typed("no_media_generated"), "content_refused"],
    [500, typed("internal_server_error"), "unavailable"],
    [504, typed("generation_timeout"), "unavailable"],
    [400, typed("downstream_service_error"), "unavailable"],
    [404, { detail: "Request not found" }, "unreachable"],
    [400, { detail: "Request is still in progress" }, "unreachable"],
    [403, { detail: "User is locked" }, "unreachable"],
    [429, { detail: "Too many requests" }, "unreachable"],
    [502, "Bad Gateway", "unreachable"],
    [200, {}, "unreachable"],
  ])("reads a result of %i with %j as %s", async ([status, body, kind]) => {
    const { poll } = await answering("fal", [{ status: "COMPLETED" }], [body, status]);
    const progress = await poll!("a/b/requests/k", deadline);
    expect((progress.failure ?? progress).kind).toBe(kind);
  });
});

it.for([
  ["InvalidImageFormat", "provider_rejected"],
  ["InvalidFile.Resolution", "provider_rejected"],
  ["InvalidURL.Timeout", "provider_rejected"],
  ["BadRequest.EmptyInput", "provider_rejected"],
  ["CustomRoleBlocked", "content_refused"],
  ["BudgetLimitExceeded", "provider_quota"],
  ["Throttling.RateQuota", "overloaded"],
  ["InternalError.Algo", "unavailable"],
  ["ModelServiceFailed", "unavailable"],
  [undefined, "unavailable"],
])("reads a DashScope task that failed with %s as %s", async ([code, kind]) => {
  const { poll } = await answering("dashscope", [{ output: { task_status: "FAILED", code } }]);
  expect(await poll!("t", deadline)).toMatchObject({ failure: { kind } });
});

describe("replicate", () => {
  it.for([
    [{ status: "canceled" }, { failure: { kind: "unknown" } }],
    [{ status: "succeeded", output: null, data_removed: true }, { kind: "lost" }],
    [{ status: "succeeded", output: "https://cdn.example/a" }, { checkpoint: { urls: ["https://cdn.example/a"] } }],
    [{ status: "paused" }, { kind: "unreachable" }],
  ])("reads a prediction's %j", async ([body, progress]) => {
    const { poll } = await answering("replicate", [{ id: "k", ...body }]);
    expect(await poll!("k", deadline)).toMatchObject(progress!);
  });

  it.for([
    ["public", [{ visibility: "public" }], { failure: { kind: "unavailable" } }],
    ["private", [{ visibility: "private" }], { failure: { kind: "unknown" } }],
    ["not told yet", [{ detail: "Request was throttled." }, 429], { kind: "unreachable" }],
  ])("takes a failed prediction to be free only on a public model: one that is %s", async ([, model, progress]) => {
    const { poll, requests } = await answering("replicate", [{ id: "k", model: "a/b", status: "failed" }], model);
    expect(await poll!("k", deadline)).toMatchObject(progress);
    expect(requests.map(({ url }) => url)).toEqual(["/predictions/k", "/models/a/b"]);
  });

  const input = { prompt: "tin", width: 512, height: 512 };
  const mine = { id: "mine", model: "a/b", input, created_at: new Date(SPAN.from + 1_000).toISOString() };
  const next = "http://127.0.0.1:1/predictions?cursor=2";

  it("finds a match on a later page", async () => {
    const other = { ...mine, id: "other", input: { ...input, seed: 1 } };
    const { history } = await answering("replicate", [{ results: [other], next }], [{ results: [mine] }]);
    expect(await history.search(IMAGE, SPAN, deadline)).toMatchObject([{ checkpoint: { taskId: "mine" }, unseen: [] }]);
  });

  it("gives nothing if a page cannot be read", async () => {
    const { history } = await answering("replicate", [{ results: [mine], next }], [{}, 500]);
    expect(await history.search(IMAGE, SPAN, deadline)).toMatchObject({ kind: "unreachable" });
  });
});

describe("ElevenLabs' history", () => {
  const mine = {
    history_item_id: "h1",
    voice_id: "v",
    model_id: "eleven_multilingual_v2",
    text: "Hi",
    date_unix: 1_001,
  };
  const search = async (items, order, traceId) => {
    const { history } = await answering("elevenlabs", [{ history: items, has_more: false }]);
    return history.search({ ...SPEECH, ...order }, { ...SPAN, traceId }, deadline);
  };

  it("is matched by voice, text and time, or by the trace ID", async () => {
    const items = [
      { ...mine, date_unix: 2_000 },
      { ...mine, history_item_id: "h2", text: "Ho", request_id: "r2" },
      mine,
    ];
    const urls = [expect.stringMatching(/\/v1\/history\/h1\/audio$/)];
    expect(await search(items)).toMatchObject([{ checkpoint: { urls } }]);
    expect(await search(items, {}, "r2")).toMatchObject([{ id: "h2" }, { id: "h1" }]);
  });

  it.for([
    [{ speed: 0.8 }, { speed: 0.8 }, [[]]],
    [{ speed: 0.8 }, { speed: 1.2 }, []],
    [{ speed: 0.8 }, null, [["speed"]]],
    [{}, { speed: 1.2 }, [["speed"]]],
    [{}, { speed: 1, stability: 0.5 }, [[]]],
    [{ seed: 7 }, { speed: 1 }, [["seed"]]],
  ])("compares the options %j with the settings %j", async ([options, settings, unseen]) => {
    const found = await search([{ ...mine, settings }], { options });
    expect(found.map((listing) => listing.unseen)).toEqual(unseen);
  });
});
