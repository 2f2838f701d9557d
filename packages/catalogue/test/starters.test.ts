import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseCatalogue } from "@onetake/config";
import { Ajv } from "ajv";
import { afterAll, expect, it } from "vitest";
import { parse } from "yaml";
import { Catalogue } from "../src/catalogue.ts";
import { catalogueSchema } from "../src/json-schema.ts";
import { STARTER_NAMES, starterCatalogue, starterFiles } from "../src/starter.ts";

const PROVIDER_STARTERS = STARTER_NAMES.filter((name) => name !== "podcast");

const folder = mkdtempSync(join(tmpdir(), "onetake-test-"));
afterAll(() => rmSync(folder, { recursive: true }));
for (const [name, content] of Object.entries(starterFiles(STARTER_NAMES))) writeFileSync(join(folder, name), content);

const open = (yaml: string) => new Catalogue(parseCatalogue(yaml), { ONETAKE_CONFIG: join(folder, "onetake.yaml") });
const fillIn = (yaml: string) =>
  yaml.replace(/# (baseUrl: https:|osClient:)/g, "$1").replaceAll("YOUR_VOICE_ID", "voice1");
const entriesOf = ({ voices, imageModels }: Catalogue) => [...voices.keys(), ...imageModels.keys()];

it.for(["builtin", "minimax", "openai", "replicate", "dashscope", "gemini", "fal"] as const)(
  "%s starts as it is written",
  (name) => {
    const catalogue = open(starterCatalogue([name]));
    expect([...catalogue.providers.keys()]).toEqual([name]);
    expect(entriesOf(catalogue)).not.toEqual([]);
  },
);

it.for([
  ...["azure", "gpt-sovits", "cosyvoice", "fish", "piper", "edge-tts", "a1111", "http"].map((name) => [
    name,
    "not run",
  ]),
  ["comfyui", "Run against"],
  ["command", "was run"],
])("%s starts as it is written, and says whether it was run", ([name, words]) => {
  const yaml = starterCatalogue([name]);
  expect(entriesOf(open(yaml))).not.toEqual([]);
  expect(yaml).toContain(words);
});

it("has a JSON Schema that takes every starter, and finds a key of another type", () => {
  const isValid = new Ajv({ strict: false, validateFormats: false }).compile(catalogueSchema());
  expect(isValid(parse(fillIn(starterCatalogue(STARTER_NAMES)))), JSON.stringify(isValid.errors?.at(-1))).toBe(true);
  expect(isValid({ providers: { 本地: { type: "command", speech: { run: ["say"] } } } })).toBe(true);
  expect(isValid({ providers: { p: { type: "http", speech: { run: ["say"] } } } })).toBe(false);
  expect(isValid({ providers: {}, voices: { v: { provider: "p", voice: "v" } } })).toBe(false);
});

it.for([
  ["vbox", "providers.vbox.baseUrl is required"],
  ["microi", "providers.microi.baseUrl is required"],
  ["elevenlabs", "voices.elevenlabs_voice.voice is a placeholder"],
] as const)("%s says what to fill in, and then starts", ([name, message]) => {
  expect(() => open(starterCatalogue([name]))).toThrow(message);
  expect(entriesOf(open(fillIn(starterCatalogue([name]))))).toHaveLength(1);
});

it("holds every starter at once, with no ID used twice", () => {
  const together = open(fillIn(starterCatalogue(PROVIDER_STARTERS)));
  const apart = PROVIDER_STARTERS.flatMap((name) => entriesOf(open(fillIn(starterCatalogue([name])))));
  expect(new Set(entriesOf(together)).size).toBe(apart.length);
  expect(together.defaultImageModel?.id).toBe("cover");
});

it("writes China's addresses, with every price in yuan", () => {
  const [china, elsewhere] = [true, false].map((inChina) =>
    open(fillIn(starterCatalogue(PROVIDER_STARTERS, { inChina }))),
  );
  expect([
    china.currency,
    china.providers.get("minimax").entry.region,
    china.providers.get("dashscope").entry.region,
  ]).toEqual(["CNY", "china", "china"]);
  expect(china.providers.get("azure").entry.baseUrl).toMatch(/azure\.cn$/);
  for (const [id, { pricePerImage }] of elsewhere.imageModels)
    expect(china.imageModels.get(id).pricePerImage).toBeGreaterThanOrEqual(6 * pricePerImage);
});
