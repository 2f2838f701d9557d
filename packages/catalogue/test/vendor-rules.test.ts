import { allowsSize } from "@onetake/contracts";
import { CatalogueFile } from "@onetake/config";
import { describe, expect, it } from "vitest";
import { Catalogue } from "../src/catalogue.ts";

const LOCAL = "http://127.0.0.1:1";
const open = (provider: object, entries: object) =>
  new Catalogue(CatalogueFile.parse({ providers: { p: { apiKeyEnv: "KEY", ...provider } }, ...entries }));
const voiceRules = (provider: object, voice: object = {}) =>
  open(provider, {
    voices: { v: { provider: "p", model: "m", voice: "v", pricePerMillionChars: 1, ...voice } },
  }).voices.get("v")!.rules;
const imageRules = (provider: object, model: object = {}) =>
  open(provider, { imageModels: { m: { provider: "p", model: "m", pricePerImage: 1, ...model } } }).defaultImageModel!
    .rules;

describe("minimax", () => {
  it.for([
    [{}, 5],
    [{ region: "china" }, 8],
    [{ baseUrl: "https://api.minimax.cn" }, 8],
  ] as const)("with %o bills a mixed text as %i", ([settings, count]) => {
    expect(voiceRules({ type: "minimax", ...settings }).billedChars!("你好𠮷，a")).toBe(count);
  });

  it("refuses a pause mark, and no other angle bracket", () => {
    const { objection } = voiceRules({ type: "minimax" });
    expect(objection!("Wait <#99#> here")).toContain("pause");
    expect(objection!("a < b, and #1 > #2")).toBeUndefined();
  });
});

describe("openai", () => {
  it("holds only OpenAI to its size rules", () => {
    const small = { width: 512, height: 512 };
    expect(allowsSize(imageRules({ type: "openai" }).sizes, small)).toBe(false);
    expect(allowsSize(imageRules({ type: "openai", baseUrl: LOCAL, apiKeyEnv: undefined }).sizes, small)).toBe(true);
  });

  it.for([
    [undefined, [true, true]],
    ["localai", [true, false]],
    ["stable-diffusion.cpp", [false, true]],
    ["openai", [false, false]],
  ] as const)("refuses in a prompt what server %s would obey", ([server, refused]) => {
    const { objection } = imageRules({ type: "openai", baseUrl: LOCAL, server });
    expect(["cat | dog", "cat <sd_cpp_extra_args>{}"].map((prompt) => Boolean(objection!(prompt)))).toEqual(refused);
  });
});

it("counts a Microi prompt in UTF-16 units", () => {
  const { objection } = imageRules({ type: "microi", baseUrl: LOCAL, osClient: "t" });
  expect(objection!("🫖".repeat(750))).toBeUndefined();
  expect(objection!("🫖".repeat(751))).toContain("shorten it by 2");
});

it.for([
  ["wan2.7-image", 9],
  ["qwen-image-2.1-pro", 10],
  ["qwen-image-3.0", 3],
  ["qwen-image-max", undefined],
])("lets DashScope's %s take %s references", ([model, most]) => {
  expect(imageRules({ type: "dashscope" }, { model }).maxReferences).toBe(most);
});

const replicate = (model: object) => () => imageRules({ type: "replicate" }, model);
const FLUX = "black-forest-labs/flux-schnell";

it.for([
  ["providers.p.region must be one of", () => voiceRules({ type: "minimax", region: "eu" })],
  ["voices.v.model is required", () => voiceRules({ type: "minimax" }, { model: undefined })],
  ["options.sped is not a known field", () => voiceRules({ type: "openai" }, { options: { sped: 1 } })],
  ["providers.p.apiKeyEnv is required", () => voiceRules({ type: "openai", apiKeyEnv: undefined })],
  ["voice must be a voice's ID", () => voiceRules({ type: "elevenlabs" }, { voice: "../user" })],
  ["model is not taken by vbox", () => voiceRules({ type: "vbox", baseUrl: LOCAL })],
  ["providers.p.osClient is required", () => imageRules({ type: "microi", baseUrl: LOCAL })],
  ["options.seed is set by each request", replicate({ model: FLUX, options: { seed: 1 } })],
  ["leaves no default size", replicate({ model: FLUX, sizes: { only: ["1920x1080"] } })],
  ["is an older model", () => imageRules({ type: "dashscope" }, { model: "qwen-image-edit-plus" })],
  ["Use wan2.7-image", () => imageRules({ type: "dashscope" }, { model: "wan2.2-t2i-flash" })],
  ["sizes is required", replicate({ model: "a/b" })],
  ["must list the one size", replicate({ model: "a/b", options: { aspect_ratio: "1:1" }, sizes: { max: 1024 } })],
] as const)("stops the start: %s", ([message, start]) => {
  expect(start).toThrow(message);
});
