import { parseCatalogue } from "@onetake/config";
import { VENDOR_NAMES } from "@onetake/providers";
import { expect, it } from "vitest";
import { Catalogue } from "../src/catalogue.ts";
import { starterCatalogue } from "../src/starter.ts";

const open = (yaml: string) => new Catalogue(parseCatalogue(yaml));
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
  ["vbox", "providers.vbox.baseUrl is required"],
  ["microi", "providers.microi.baseUrl is required"],
  ["elevenlabs", "voices.elevenlabs_voice.voice is a placeholder"],
] as const)("%s says what to fill in, and then starts", ([name, message]) => {
  expect(() => open(starterCatalogue([name]))).toThrow(message);
  expect(entriesOf(open(fillIn(starterCatalogue([name]))))).toHaveLength(1);
});

it("holds every starter at once, with no ID used twice", () => {
  const together = open(fillIn(starterCatalogue(VENDOR_NAMES)));
  const apart = VENDOR_NAMES.flatMap((name) => entriesOf(open(fillIn(starterCatalogue([name])))));
  expect(new Set(entriesOf(together)).size).toBe(apart.length);
  expect(together.defaultImageModel?.id).toBe("cover");
});

it("writes China's addresses, with every price in yuan", () => {
  const [china, elsewhere] = [true, false].map((inChina) => open(fillIn(starterCatalogue(VENDOR_NAMES, { inChina }))));
  expect([
    china.currency,
    china.providers.get("minimax").entry.region,
    china.providers.get("dashscope").entry.region,
  ]).toEqual(["CNY", "china", "china"]);
  for (const [id, { pricePerImage }] of elsewhere.imageModels)
    expect(china.imageModels.get(id).pricePerImage).toBeGreaterThanOrEqual(6 * pricePerImage);
});
