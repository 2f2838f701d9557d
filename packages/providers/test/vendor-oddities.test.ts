import { describe, expect, it } from "vitest";
import { aspectRatioOf } from "../src/aspect-ratio.ts";
import { closeCutJson } from "../src/http/cut-json.ts";
import { VENDORS } from "../src/registry.ts";
import { Prediction, progressOf } from "../src/vendors/replicate/prediction.ts";

/** Reading a reply makes no request, so the address is never dialled. */
function read(type, purchase, json, { status = 200, wanted = 1 } = {}) {
  const settings = type === "microi" ? { osClient: "t" } : {};
  const adapter = VENDORS[type].open({ baseUrl: "http://127.0.0.1", settings, at: "p", optionNames: {} });
  return adapter[purchase].read({ status, headers: {}, body: Buffer.from(JSON.stringify(json)) }, wanted);
}

const file = Buffer.concat([Buffer.from("ffd8ffe0", "hex"), Buffer.alloc(300, "fbefbe01", "hex")]);
const base64 = file.toString("base64");
const SPELLINGS = {
  "plain base64": base64,
  "a data URI": `data:image/jpeg;base64,${base64}`,
  "a data URI with parameters": ` DATA:image/jpeg;charset=utf-8;BASE64,${encodeURIComponent(base64)}`,
  "a data URI without base64": `data:,${file.toString("hex").replace(/../g, "%$&")}`,
  "wrapped lines": base64.replace(/.{76}/g, "$&\r\n"),
  "a wrapped data URI": `data:image/png;base64,${base64.replace(/.{64}/g, "$&\n")}\n`,
  "the URL alphabet, unpadded": file.toString("base64url"),
  "padded pieces": file.subarray(0, 100).toString("base64") + file.subarray(100).toString("base64"),
};

it.for(Object.entries(SPELLINGS))("takes a file as %s from any field of any vendor", ([, text]) => {
  const outcomes = [
    read("openai", "image", { data: [{ b64_json: text }] }),
    read("openai", "image", { data: [{ b64_json: "", url: text }] }),
    read("minimax", "image", { data: { image_base64: [text] } }),
    read("minimax", "image", { data: { image_urls: [text] } }),
    read("minimax", "tts", { data: { audio: text } }),
    read("microi", "image", { Code: 1, Data: { Images: [{ FileUrl: text }] } }),
    read("vbox", "tts", { status: 1, audio_url: text }),
    progressOf(Prediction.parse({ id: "k", status: "succeeded", output: [text] }), 1),
  ];
  expect(outcomes.map(({ files }) => files)).toEqual(outcomes.map(() => [file]));
});

it("takes a link where a file was asked for, and hex in wrapped lines", () => {
  const link = "https://cdn.example/a";
  const checkpoint = { urls: [link] };
  expect(read("openai", "image", { data: [{ b64_json: link }] })).toMatchObject({ checkpoint });
  expect(read("minimax", "tts", { data: { audio: link } })).toMatchObject({ checkpoint });
  const audio = file.toString("hex").replace(/.{60}/g, "$&\n");
  expect(read("minimax", "tts", { data: { audio } }).files).toEqual([file]);
});

it("takes no more files or links than were ordered", () => {
  const forty = (item) => Array(40).fill(item);
  expect(read("openai", "image", { data: [null, ...forty({ b64_json: base64 })] }, { wanted: 2 }).files).toHaveLength(
    2,
  );
  expect(read("openai", "image", { data: forty({ url: "/a" }) }).checkpoint.urls).toEqual(["/a"]);
  expect(read("minimax", "image", { data: { image_base64: forty(base64) } }).files).toHaveLength(1);
  const Images = forty({ FileUrl: "/a" });
  expect(read("microi", "image", { Code: 1, Data: { Images } }).checkpoint.urls).toEqual(["/a"]);
});

it.for([
  ['{"data":[{"a":"x\\"],\\\\"},{"a":"y","b":[]},{"a":"z', { data: [{ a: 'x"],\\' }, { a: "y", b: [] }] }],
  ['{"id":1,"data":{"list":["x","y', { id: 1, data: { list: ["x"] } }],
  ['{"id":1,"data":["x', null],
])("keeps the whole items of %s", ([cut, whole]) => {
  expect(JSON.parse(closeCutJson(Buffer.from(cut)) ?? "null")).toEqual(whole);
});

describe("refusals", () => {
  const kindOf = ({ kind }) => kind;

  it.for([
    [400, { code: "billing_hard_limit_reached", type: "image_generation_user_error" }, "provider_quota"],
    [400, { code: null, type: "billing_limit_user_error" }, "provider_quota"],
    [400, { message: "Billing hard limit has been reached" }, "provider_quota"],
    [429, { code: "billing_not_active" }, "provider_quota"],
    [403, { code: "insufficient_user_quota" }, "provider_quota"],
    [400, { code: "400", type: "budget_exceeded" }, "provider_quota"],
    [429, { code: "Throttling.RateQuota" }, "throttled"],
    [400, { code: "rate_limit_exceeded" }, "throttled"],
    [400, { code: "invalid_value", message: 'Bad prompt: "billing hard limit"' }, "provider_rejected"],
    [500, { code: "billing_error" }, "unknown"],
    [408, { code: "server_busy" }, "unknown"],
  ])("reads an OpenAI-style %i with %j as %s", ([status, error, kind]) => {
    expect(kindOf(read("openai", "image", { error: { message: "No.", ...error } }, { status }))).toBe(kind);
  });

  const perDay = [{ violations: [{ quotaId: "GenerateRequestsPerDayPerProjectPerModel" }] }];
  it.for([
    ["Your project has exceeded its monthly spending cap.", [], "provider_quota"],
    ["Your billing account has exceeded its monthly spending cap.", [], "provider_quota"],
    ["Your prepayment credits are depleted.", [], "provider_quota"],
    ["You exceeded your current quota.", perDay, "provider_quota"],
    ["You exceeded your current quota, please check your plan and billing details.", [], "throttled"],
  ])("reads Gemini's 429 %j", ([message, details, kind]) => {
    const error = { code: 429, status: "RESOURCE_EXHAUSTED", message, details };
    expect(kindOf(read("gemini", "image", { error }, { status: 429 }))).toBe(kind);
  });

  it.for([
    ["image", { finishReason: "NO_IMAGE" }, "content_refused"],
    ["image", { finishReason: "IMAGE_OTHER" }, "content_refused"],
    ["image", { finishReason: "STOP", content: { parts: [{ text: "Which kettle?" }] } }, "content_refused"],
    ["image", { finishReason: "STOP" }, "unknown"],
    ["tts", { finishReason: "LANGUAGE" }, "content_refused"],
    ["tts", { finishReason: "OTHER" }, "unknown"],
  ])("reads Gemini's %s that ends with %j as %s", ([purchase, candidate, kind]) => {
    expect(kindOf(read("gemini", purchase, { candidates: [candidate] }))).toBe(kind);
  });

  it.for([
    [429, "BudgetLimitExceeded", "provider_quota"],
    [429, "SomeNewBalanceCode", "provider_quota"],
    [429, "Throttling.AllocationQuota", "throttled"],
    [400, "CustomRoleBlocked", "content_refused"],
  ])("reads DashScope's %i %s as %s", ([status, code, kind]) => {
    expect(kindOf(read("dashscope", "tts", { request_id: "r", code }, { status }))).toBe(kind);
  });

  it.for([
    [409, { code: "already_running", message: "Wait." }, "throttled"],
    [409, { status: "already_running" }, "throttled"],
    [409, "Conflict", "throttled"],
    [400, { status: "too_many_concurrent_requests", message: "Wait." }, "throttled"],
    [401, { status: "payment_issue", message: "Pay." }, "provider_quota"],
    [400, { code: "text_too_long", message: "No." }, "provider_rejected"],
  ])("reads ElevenLabs' %i with %j as %s", ([status, detail, kind]) => {
    expect(kindOf(read("elevenlabs", "tts", { detail }, { status }))).toBe(kind);
  });
});

it.for([
  [1024, 1024, "1:1"],
  [1920, 1080, "16:9"],
  [1200, 1600, "3:4"],
  [1000, 1496, "2:3"],
  [2048, 512, "21:9"],
  [512, 2048, "9:16"],
])("asks Microi for %ix%i as %s", ([width, height, ratio]) => {
  expect(aspectRatioOf(width, height)).toBe(ratio);
});
