import { once } from "node:events";
import { createServer, type IncomingMessage } from "node:http";
import type { AddressInfo } from "node:net";
import { describe, expect, it, onTestFinished } from "vitest";
import { type VendorName, VENDORS } from "../src/vendors.ts";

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
  return { requests, ...VENDORS[type].open({ baseUrl, apiKey: "first", settings, at: "p" }) };
}

const deadline = Date.now() + 600_000;
const attempt = { deadline, idempotencyKey: "job_1.0.1" };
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
const WINDOW = { from: 1_000_000, to: 1_060_000 };
const ok = { base_resp: { status_code: 0 } };

describe("minimax", () => {
  it.for([1001, 9999])("takes code %i as perhaps billed", async (status_code) => {
    const { speech } = await answering("minimax", [{ base_resp: { status_code, status_msg: "oops" } }]);
    const message = expect.stringContaining(`code ${status_code}: "oops"`);
    expect(await speech!.send(SPEECH, attempt)).toMatchObject({ kind: "unknown", message });
  });

  it("takes images that are all withheld as refused content", async () => {
    const { image } = await answering("minimax", [{ ...ok, data: null, metadata: { failed_count: "1" } }]);
    expect(await image!.send(IMAGE, attempt)).toMatchObject({ code: "content_refused" });
  });

  it("decodes large files, and reads a count given as a string", async () => {
    const bytes = Buffer.alloc(12_000_000, 7);
    const { speech, image } = await answering(
      "minimax",
      [{ ...ok, data: { audio: bytes.toString("hex") }, extra_info: { usage_characters: "4" } }],
      [{ ...ok, data: { image_base64: [bytes.toString("base64")] } }],
    );
    const outcomes = [await speech!.send(SPEECH, attempt), await image!.send(IMAGE, attempt)];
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
    [{ detail: [{ loc: ["body", "voice"], msg: "oops" }] }, 422, "refused"],
    [{ error: "oops" }, 400, "refused"],
    [{ error: { code: 504, message: "oops", type: "" } }, 504, "unknown"],
  ] as const)("reads a compatible server's %j", async ([body, status, kind]) => {
    const { speech } = await answering("openai", [body, status]);
    expect(await speech!.send(SPEECH, attempt)).toMatchObject({ kind, message: expect.stringContaining("oops") });
  });

  it("keeps links for downloading", async () => {
    const { image } = await answering("openai", [{ data: [{ b64_json: null, url: "/a.png" }] }]);
    expect(await image!.send(IMAGE, attempt)).toMatchObject({ checkpoint: { urls: ["/a.png"] } });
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
    [{ Code: 0, Data: { TaskId: "t", Status: "Conflict" } }, { code: "provider_rejected" }],
    [{ Code: 1, Data: { Images: [{ FilePath: "/k.jpg" }] } }, { checkpoint: { urls: ["/k.jpg"] } }],
  ])("reads a submit's %j", async ([body, outcome]) => {
    const { image } = await answering("microi", [body]);
    expect(await image!.send(IMAGE, attempt)).toMatchObject(outcome!);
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

  const input = { prompt: "tin", width: 512, height: 512 };
  const mine = { id: "mine", model: "a/b", input, created_at: new Date(WINDOW.from - 1_000).toISOString() };
  const next = "http://127.0.0.1:1/predictions?cursor=2";

  it("finds a sole match on a later page", async () => {
    const other = { ...mine, id: "other", input: { ...input, seed: 1 } };
    const { search } = await answering("replicate", [{ results: [other], next }], [{ results: [mine] }]);
    expect(await search!(IMAGE, WINDOW, deadline)).toMatchObject({ checkpoint: { taskId: "mine" } });
  });

  it.for<Canned>([[{ results: [mine] }], [{}, 500]])("finds none if there is, or may be, a second", async (page) => {
    const { search } = await answering("replicate", [{ results: [mine], next }], page);
    expect(await search!(IMAGE, WINDOW, deadline)).toBeUndefined();
  });
});

it("finds speech in ElevenLabs' history by voice, text and time", async () => {
  const mine = {
    history_item_id: "h1",
    voice_id: "v",
    model_id: "eleven_multilingual_v2",
    text: "Hi",
    date_unix: 1_001,
  };
  const history = [{ ...mine, date_unix: 2_000 }, { ...mine, text: "Ho" }, mine];
  const { search } = await answering("elevenlabs", [{ history, has_more: false }]);
  const urls = [expect.stringMatching(/\/v1\/history\/h1\/audio$/)];
  expect(await search!(SPEECH, WINDOW, deadline)).toMatchObject({ checkpoint: { urls } });
});
