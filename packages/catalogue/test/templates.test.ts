import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { parseCatalogue } from "@onetake/config";
import { serveOnLoopback } from "@onetake/testing/loopback";
import fc from "fast-check";
import { SaxesParser } from "saxes";
import { afterAll, describe, expect, it } from "vitest";
import { Catalogue } from "../src/catalogue.ts";

const SAMPLE = Buffer.concat([
  Buffer.from(
    "RIFF\x2c\0\0\0WAVEfmt \x10\0\0\0\x01\0\x01\0\x40\x1f\0\0\x80\x3e\0\0\x02\0\x10\0data\x08\0\0\0",
    "latin1",
  ),
  Buffer.from("\r\n\xff\x01\x02\x03\n\x04", "latin1"),
]);
const folder = mkdtempSync(join(tmpdir(), "onetake-test-"));
const write = (name, content) => writeFileSync(join(folder, name), content);
write("me.wav", SAMPLE);
write("notes.wav", "These are words, and no recording.");
write("bare.json", '{ "seed": {{seed}} }');
write("editor.json", JSON.stringify({ nodes: [], links: [] }));
write("graph.json", JSON.stringify({ 1: { class_type: "Text", inputs: { text: "{{prompt}}", cfg: "{{cfg}}" } } }));

let last: { method: string; url: URL; headers: Record<string, string>; body: Buffer };
let answer = { status: 200, body: "sound" };
const server = await serveOnLoopback(async (request, response) => {
  const { method, headers } = request;
  last = { method, url: new URL(request.url, server.url), headers, body: await buffer(request) };
  response.writeHead(answer.status, { "content-type": "text/html" }).end(answer.body);
});
afterAll(() => server.stop().then(() => rmSync(folder, { recursive: true })));

const VARIABLES = {
  KEY: "the/secret",
  HF_TOKEN: "hf",
  ONETAKE_ADMIN_KEY: "admin",
  ONETAKE_CONFIG: join(folder, "onetake.yaml"),
};
const HTTP = `type: http, baseUrl: "${server.url}"`;
const KEYED = `${HTTP}, apiKeyEnv: KEY`;
const OWN_VOICE = "sample: me.wav, sampleText: 你好, consent: mine";

const open = (provider: string, voice = "", model = "") =>
  new Catalogue(
    parseCatalogue(
      `providers: { p: { ${provider} } }\n` +
        (model
          ? `imageModels: { m: { provider: p, model: m, pricePerImage: 0, ${model} } }`
          : `voices: { v: { provider: p, model: m, voice: ann, pricePerMillionChars: 0, ${voice} } }`),
    ),
    VARIABLES,
  );

const orderOf = (catalogue, text) => {
  const { options, rules } = catalogue.voices.get("v");
  return {
    medium: "tts",
    provider: "p",
    model: "m",
    voice: "ann",
    options,
    text,
    format: "wav",
    template: rules.template?.digest,
  };
};

async function say(catalogue: Catalogue, text: string, attempt = {}) {
  const [provider, order] = [catalogue.providers.get("p"), orderOf(catalogue, text)];
  const template = catalogue.templates.get(order.template);
  const sent = await provider.send(order, {
    deadline: Date.now() + 20_000,
    idempotencyKey: "k",
    clientRequestId: "c",
    template,
    ...attempt,
  });
  return sent.kind === "replied" ? provider.read(order, sent.reply) : sent;
}

const formOf = ({ body, headers }) =>
  new Response(body, { headers: { "content-type": headers["content-type"] } }).formData();

function xmlOf({ body }) {
  const [parser, found] = [new SaxesParser(), { attribute: "", text: "", tags: 0 }];
  parser.on("opentag", ({ attributes }) => Object.assign(found, { attribute: attributes.a, tags: found.tags + 1 }));
  parser.on("text", (text) => (found.text += text));
  parser.write(body.toString()).close();
  expect(found).toEqual({ attribute: found.text, text: found.text, tags: 1 });
  return found.text;
}

describe("any text arrives exactly, or is refused", () => {
  const TRAPS = [
    '"',
    "'",
    "<",
    "&amp;",
    "]]>",
    "{{apiKey}}",
    "{{text}}",
    "$&",
    "$(id)",
    "`",
    "\\",
    "-",
    "--",
    " ",
    "+",
    "%41",
    "#",
    "=",
    "\r",
    "\n",
    "\r\n",
    "\t",
    "\0",
    "\x1b",
    "\u0085",
    "\u2028",
    "\uffff",
    "雨",
    "😀",
  ];
  const texts = fc
    .array(fc.oneof(fc.constantFrom(...TRAPS), fc.string({ unit: "binary", minLength: 1, maxLength: 3 })), {
      minLength: 1,
      maxLength: 6,
    })
    .map((parts) => parts.join(""));
  const printed = (_, outcome) => outcome.files[0].toString();

  it.for([
    [
      "JSON",
      `${KEYED}, speech: { path: /, json: { k: "{{apiKey}}", a: [{ b: "<{{text}}>" }] } }`,
      ({ body }) => JSON.parse(body).a[0].b.slice(1, -1),
      false,
    ],
    [
      "a form",
      `${HTTP}, speech: { path: /, form: { t: "{{text}}" } }`,
      ({ body }) => new URLSearchParams(`${body}`).get("t"),
      false,
    ],
    [
      "a multipart form",
      `${HTTP}, speech: { path: /, headers: { Content-Type: multipart/form-data }, form: { u: "<{{text}}" } }`,
      async (got) => (await formOf(got)).get("u").slice(1),
      false,
    ],
    [
      "a query",
      `${HTTP}, speech: { method: GET, path: "/?t={{text}}&v={{voice}}" }`,
      ({ url }) => url.searchParams.get("t"),
      false,
    ],
    ["XML", `${HTTP}, speech: { path: /, xml: "<s a='{{text}}'>{{text}}</s>" }`, xmlOf, true],
    [
      "an extraBody",
      `type: openai, baseUrl: "${server.url}", apiKeyEnv: KEY`,
      ({ body }) => JSON.parse(body).copy,
      false,
    ],
    ["standard input", `type: command, apiKeyEnv: KEY, speech: { run: [cat], stdin: "{{text}}" }`, printed, false],
    [
      "an argument",
      `type: command, apiKeyEnv: KEY, speech: { run: [sh, -c, 'case "$1" in -*) exit 1;; esac; printf %s "$1"', sh, "{{text}}"] }`,
      printed,
      true,
    ],
    [
      "an argument after --",
      `type: command, speech: { run: [sh, -c, 'printf %s "$1"', --, "{{text}}"] }`,
      printed,
      true,
    ],
  ])("through %s", async ([name, provider, arrived, mayRefuse]) => {
    const catalogue = open(provider, name === "an extraBody" ? 'extraBody: { copy: "{{text}}" }' : "");
    const { objection } = catalogue.voices.get("v").rules;
    const counts = { sent: 0, refused: 0 };
    answer = { status: 200, body: name === "an extraBody" ? "{}" : "sound" };
    await fc.assert(
      fc.asyncProperty(texts, async (text) => {
        if (objection?.(text)) return void counts.refused++;
        counts.sent++;
        const outcome = await say(catalogue, text);
        expect(await arrived(last, outcome)).toBe(text);
      }),
      { seed: 7, numRuns: 60, examples: [["-n"], ["\0"], ["a\nb\r"], ["{{apiKey}}"]] },
    );
    expect([counts.sent > 35, counts.refused > 0]).toEqual([true, mayRefuse]);
  });
});

describe("a request", () => {
  it("keeps the type of a lone placeholder, and leaves out what has no value", async () => {
    const json = `{ t: "{{text}}", s: "{{speed}}", n: "{{steps}}", w: "{{voice}} at {{speed}}", i: "{{instructions}}", r: [{ a: "{{sample}}" }], e: [] }`;
    await say(
      open(
        `${KEYED}, headers: { X-Token: "{{apiKey}}" }, speech: { path: "/v/{{voice}}?s={{seed}}", json: ${json} }`,
        "options: { steps: [4] }",
      ),
      "Hi",
    );
    expect(JSON.parse(last.body)).toEqual({ t: "Hi", s: 1, n: [4], w: "ann at 1", e: [] });
    expect([last.url.href, last.headers["x-token"]]).toEqual([`${server.url}/v/ann`, "the/secret"]);
  });

  it("has the sample as a file in a form, and as base64 or a data URL in JSON", async () => {
    await say(
      open(`${HTTP}, speech: { path: /, form: { t: "{{text}}", f: "{{sample}}", w: "{{sampleText}}" } }`, OWN_VOICE),
      "Hi",
    );
    const form = await formOf(last);
    expect([form.get("f").name, Buffer.from(await form.get("f").arrayBuffer()), form.get("w")]).toEqual([
      "sample.wav",
      SAMPLE,
      "你好",
    ]);
    const extraBody = `extraBody: { voice: "", a: "{{sample}}", b: "{{sampleDataUrl}}", l: "{{language}}" }, options: { language: Chinese }`;
    await say(
      open(`type: openai, baseUrl: "${server.url}", headers: { X-Model: "{{model}}" }`, `${OWN_VOICE}, ${extraBody}`),
      "Hi",
    );
    const base64 = SAMPLE.toString("base64");
    expect(JSON.parse(last.body)).toEqual({
      model: "m",
      voice: "",
      input: "Hi",
      response_format: "wav",
      a: base64,
      b: `data:audio/wav;base64,${base64}`,
      l: "Chinese",
    });
    expect(last.headers["x-model"]).toBe("m");
  });

  it("is shown with its secrets masked, and is not sent", async () => {
    const catalogue = open(
      `${KEYED}, headers: { X-A: "a {{apiKey}}", Cookie: literal }, speech: { path: "/?k={{apiKey}}", json: { t: "{{text}}", f: "{{sample}}" } }`,
      OWN_VOICE,
    );
    last = undefined;
    const shown = await catalogue.providers
      .get("p")
      .show(orderOf(catalogue, "雨"), catalogue.voices.get("v").rules.template);
    expect(shown.split("\n")).toEqual([
      `POST ${server.url}/?k=***`,
      "x-a: a ***",
      "cookie: ***",
      "x-client-request-id: JOB_ID.1.1",
      "content-type: application/json",
      "",
      `{"t":"雨","f":"(the sample's 52 bytes)"}`,
    ]);
    expect(last).toBeUndefined();
  });
});

describe("a reply", () => {
  const RULES =
    "errors: [{ field: code, equals: [7, low], kind: provider_quota }, { status: 500, field: why.0, equals: gpu, kind: unavailable }]";
  it.for([
    ["", 200, "RIFF….", { kind: "delivered" }],
    ["", 200, "<html>Sign in</html>", { kind: "unknown" }],
    [
      "",
      200,
      '{"code":7,"msg":"Top up, the/secret"}',
      { kind: "provider_quota", message: expect.stringContaining('code 7: "Top up, ***"') },
    ],
    ["", 400, '{"msg":"No /?k=the%2Fsecret"}', { message: expect.stringContaining("/?k=***") }],
    ["base64: parts", 200, '{"parts":["YQ==","Yg=="]}', { files: [Buffer.from("ab")] }],
    ["url: parts", 200, '{"parts":["/a","/b"]}', { kind: "unknown" }],
    ["", 500, '{"why":["gpu"]}', { kind: "unavailable" }],
    ["", 500, '{"why":["other"]}', { kind: "unknown" }],
    [
      "",
      400,
      '{"why":["gpu"],"detail":[{"msg":"No such voice"}]}',
      { kind: "provider_rejected", message: expect.stringContaining("No such voice") },
    ],
    ["base64: data.audio", 200, '{"data":[{"audio":"YWJj"}]}', { kind: "delivered", files: [Buffer.from("abc")] }],
    ["base64: data.audio", 200, '{"data":{}}', { kind: "unknown" }],
    ['url: "$.links[1]"', 200, '{"links":["/a","/b"]}', { kind: "accepted", checkpoint: { urls: ["/b"] } }],
    [
      "pcm: 16000",
      200,
      "\x01\x02\x03\x04",
      { files: [expect.toSatisfy((file) => file.readUInt32LE(24) === 16_000 && file.length === 48)] },
    ],
  ])("with { %s } reads %d %s", async ([result, status, body, outcome]) => {
    answer = { status, body };
    expect(
      await say(
        open(
          `${KEYED}, headers: { X-Token: "{{apiKey}}" }, ${RULES}, speech: { path: /, json: { t: "{{text}}" }, result: { ${result} } }`,
        ),
        "Hi",
      ),
    ).toMatchObject(outcome);
  });
});

describe("a command", () => {
  const script = (code: string, more = "") =>
    open(`type: command, ${more} speech: { run: [sh, -c, '${code}', sh, "{{output}}"], stdin: "{{text}}" }`);

  it("gets only the variables that its entry names, and runs in the catalogue's folder", async () => {
    const { files } = await say(script('env > "$1"', "env: [HF_TOKEN],"), "Hi");
    expect(files[0].toString().split("\n")).toEqual(expect.arrayContaining(["HF_TOKEN=hf", `PWD=${folder}`]));
    expect(files[0].toString()).not.toMatch(/ONETAKE|secret|VITEST/);
  });

  it("loses an option whose value is missing, and gets a file as a path", async () => {
    const run = `[sh, -c, 'printf "%s " "$@"; wc -c < "$1"', sh, "{{sample}}", --style, "{{instructions}}", "--how={{instructions}}", -n, 02]`;
    const { files } = await say(open(`type: command, speech: { run: ${run}, stdin: "{{text}}" }`, OWN_VOICE), "Hi");
    expect(files[0].toString()).toMatch(/^\S+\/sample\.wav -n 02 +52\n$/);
  });

  it("is tried again after a failure only if it is free, and its standard error is not told", async () => {
    const failing = script('cat >&2; echo part > "$1"; exit 3');
    const [free, priced] = [
      await say(failing, "Private words"),
      await say(failing, "Private words", { isPriced: true }),
    ];
    expect([free.kind, priced.kind]).toEqual(["unavailable", "unknown"]);
    expect(free.message).toMatch(/^sh ended with the code 3\. (?!.*Private)/);
    expect(
      await say(open('type: command, speech: { run: [no-such-program], stdin: "{{text}}" }'), "Hi", { isPriced: true }),
    ).toMatchObject({ kind: "provider_rejected", message: expect.stringContaining("not installed") });
  });

  it("ends with its children at the timeout", async () => {
    // Each process of the group holds this pipe, so it ends only when all of them have.
    execFileSync("mkfifo", [join(folder, "pipe")]);
    const closed = readFile(join(folder, "pipe"), "utf8");
    const holder = 'exec 3> pipe; (trap "" TERM; echo child >&3; sleep 600) & wait';
    const outcome = await say(script(holder), "Hi", { deadline: Date.now() + 1_000 });
    expect(outcome).toMatchObject({ kind: "unavailable", message: expect.stringContaining("did not end in time") });
    expect(await closed).toBe("child\n");
  });
});

it("makes the sample, the request and the workflow a part of what is reused, and not the key or the limits", () => {
  const digestOf = (rest = "", field = "t") =>
    open(
      `${HTTP}, ${rest} speech: { path: /, maxChars: ${50 + rest.length}, json: { ${field}: "{{text}}", f: "{{sample}}" } }`,
      "sample: other.wav, consent: mine",
    ).voices.get("v").rules.template.digest;
  write("other.wav", SAMPLE);
  const first = digestOf();
  expect(
    digestOf('apiKeyEnv: KEY, headers: { X-Token: "{{apiKey}}" }, errors: [{ status: 500, kind: unavailable }],'),
  ).toBe(first);
  expect(digestOf("", "u")).not.toBe(first);
  write("other.wav", Buffer.from(SAMPLE).fill(9, 48));
  expect(digestOf()).not.toBe(first);
});

const speech = (rest: string) => `${HTTP}, speech: { path: /, ${rest} }`;
const TEXT = speech('json: { t: "{{text}}" }');
const running = (run: string) => `type: command, speech: { run: ${run} }`;

it.for([
  [
    speech('json: { t: "{{txet}}" }'),
    "",
    "providers.p.speech.json.t has {{txet}}, which is not known there. Use text, voice, speed,",
  ],
  [speech("json: { t: {{text}} }"), "", "with no quotes"],
  [speech('json: { v: "{{voice}}" }'), "", "has no {{text}}"],
  [speech('json: { t: "{{text}}" }, xml: <a/>'), "", "one of json, form and xml"],
  [speech('xml: "<a>{{text}}</b>"'), "", "is not XML that can be sent"],
  [speech('xml: "<a><![CDATA[{{text}}]]></a>"'), "", "cannot be escaped in CDATA"],
  [`${HTTP}, speech: { path: "/say/{{text}}" }`, "", 'only after its "?"'],
  [`${TEXT}, headers: { X-Say: "{{text}}" }`, "", "headers.X-Say has {{text}}, which is not known there"],
  [`${TEXT}, headers: { X-Token: "{{apiKey}}" }`, "", "needs apiKeyEnv"],
  [`${TEXT}, errors: [{ status: 500, kind: free }]`, "", "errors.0.kind must be one of: throttled"],
  [HTTP, "", "needs speech or image"],
  [`${TEXT}, apiKeyEnv: KEY`, "", "would never send its key"],
  [speech('json: { t: "{{text}}", v: "{{voice}" }'), "", "has {{voice}, which is no placeholder"],
  [speech("json: { t: {{text}} please }"), "", "in quotes"],
  [speech('json: { t: "{{text}}", id: 7234567890123456789 }'), "", "would lose some"],
  [speech('json: { t: "[{{lang}}]{{text}}" }'), "options: { lang: null }", "options.lang is required"],
  [`${TEXT}, headers: { X-Style: "{{style}}" }`, "options: { style: 温柔 }", "may hold only ASCII"],
  [running('[pwsh, -NoProfile, -Command, "Speak {{text}}"]'), "", "run.3 would let pwsh"],
  [running('[ssh, gpu, "piper {{text}}"]'), "", "run.2 would let ssh"],
  [running('[bash], stdin: "say {{text}}"'), "", "stdin would let bash"],
  [TEXT, "options: { lnag: zh }", "options.lnag would never be sent"],
  [TEXT, "options: { text: zh }", "Rename it"],
  [TEXT, "extraBody: { a: 1 }", "only for a provider of type openai"],
  [TEXT, OWN_VOICE, "sample would never be sent"],
  ['type: openai, baseUrl: "http://127.0.0.1"', OWN_VOICE, "sample would never be sent"],
  ['type: openai, baseUrl: "http://127.0.0.1"', "extraBody: { input: a }", "is set by each request"],
  [speech('json: ["{{text}}", "{{sample}}"]'), "sample: me.wav", "consent is required with a sample"],
  [speech('json: ["{{text}}", "{{sample}}"]'), "sample: gone.wav, consent: mine", "sample cannot be read"],
  [speech('json: ["{{text}}", "{{sample}}"]'), "sample: notes.wav, consent: mine", "is not audio"],
  [running('"say {{text}}"'), "", "since there is no shell"],
  [running('["{{text}}"]'), "", "takes no placeholder"],
  [running('[bash, -o, pipefail, -c, "echo {{text}} | say"]'), "", "run.4 would let bash run a caller's text as code"],
  [running(`[env, node, -e, "say('{{text}}')"]`), "", "run.3 would let node"],
])("stops the start at %s %s", ([provider, voice, message]) => {
  expect(() => open(provider, voice)).toThrow(message);
});

it.for([
  ["{ workflow: editor.json }", /in the editor's format.*Export \(API\)/],
  ["{ workflow: graph.json }", /1\.inputs\.cfg has \{\{cfg\}\}, which is not known there/],
  ["{ workflow: bare.json }", /It must be JSON/],
  ["{}", /options\.workflow is required/],
])("stops the start at the ComfyUI options %s", ([options, message]) => {
  expect(() => open("type: comfyui", "", `options: ${options}`)).toThrow(message);
});
