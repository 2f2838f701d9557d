import type { ImageOrder, SpeechOrder } from "@onetake/contracts";
import { parseSettings } from "@onetake/input";
import { z } from "zod";
import type { Adapter, AdapterSetup, Vendor } from "../../adapter.ts";
import { mediaTypeOf } from "../../http/references.ts";
import { json, VendorApi } from "../../http/vendor-api.ts";
import { Content, outcomeOf, pathFor } from "./content.ts";
import { vendorError } from "./errors.ts";

/** Gemini takes a ratio and no size. These are what it draws at 1K; 2K and 4K multiply them. */
const RATIOS = {
  "1:1": [1024, 1024],
  "2:3": [848, 1264],
  "3:2": [1264, 848],
  "3:4": [896, 1200],
  "4:3": [1200, 896],
  "9:16": [768, 1376],
  "16:9": [1376, 768],
  "21:9": [1584, 672],
} as const;

const ImageOptions = z.strictObject({ imageSize: z.enum(["1K", "2K", "4K"]).default("1K") });
const Voice = z.object({ model: z.string(), options: z.strictObject({ style: z.string().optional() }) });
const Traced = z.object({ responseId: z.string() });

/** From each size to its ratio. */
function ratiosAt(imageSize: string): Map<string, string> {
  const scale = Number.parseInt(imageSize);
  return new Map(
    Object.entries(RATIOS).map(([ratio, [width, height]]) => [`${scale * width}x${scale * height}`, ratio]),
  );
}

const tagObjection = (text: string): string | undefined =>
  /<[a-z][a-z -]{0,30}>/i.test(text) ? "has a tag like <laugh>, which Gemini would perform; remove it" : undefined;

function open({ baseUrl, apiKey }: AdapterSetup): Adapter {
  const api = new VendorApi(baseUrl, {
    name: "Gemini",
    headers: (): Record<string, string> => (apiKey ? { "x-goog-api-key": apiKey } : {}),
    vendorError,
    traceId: (reply) => Traced.safeParse(reply.json).data?.responseId,
  });
  return {
    tts: {
      rules(voice, at) {
        const { model } = parseSettings(Voice, voice, at);
        return {
          // A reply holds about eight minutes of speech.
          maxChars: 1_500,
          objection: tagObjection,
          manner: {
            instructions: !model.includes("preview"),
            toOptions: ({ instructions }) => ({ style: instructions }),
          },
        };
      },
      ...api.purchase(json(Content), {
        request({ model, voice, text, options: { style } = {} }: SpeechOrder) {
          const contents = [{ role: "user", parts: [{ text, speechMetadata: style ? { style } : undefined }] }];
          // A stock voice's name is one word. Only `voice` takes the ID of any other, and the older models lack that field.
          const speechConfig = {
            voiceConfig: /^[a-z]+$/i.test(voice) ? { prebuiltVoiceConfig: { voiceName: voice } } : { voice },
          };
          return {
            path: pathFor(model),
            body: { contents, generationConfig: { responseModalities: ["AUDIO"], speechConfig } },
          };
        },
        outcome: ({ data, traceId }) => outcomeOf(data, "audio/", traceId),
      }),
    },
    image: {
      rules({ options }, at) {
        const { imageSize } = parseSettings(ImageOptions, options, `${at}.options`);
        return {
          maxPromptChars: 10_000,
          sizes: { only: [...ratiosAt(imageSize).keys()] },
          maxCount: 1,
          maxReferences: 14,
        };
      },
      ...api.purchase(json(Content), {
        request({ model, prompt, width, height, options = {} }: ImageOrder, { references = [] }) {
          const { imageSize } = ImageOptions.parse(options);
          const pictures = references.map((each) => ({
            inlineData: { mimeType: mediaTypeOf(each), data: each.toString("base64") },
          }));
          const imageConfig = { aspectRatio: ratiosAt(imageSize).get(`${width}x${height}`), imageSize };
          const contents = [{ role: "user", parts: [{ text: prompt }, ...pictures] }];
          return {
            path: pathFor(model),
            body: { contents, generationConfig: { responseModalities: ["IMAGE"], imageConfig } },
          };
        },
        outcome: ({ data, traceId }) => outcomeOf(data, "image/", traceId),
      }),
    },
    ping: (deadline) => api.ping("/models?pageSize=1", deadline),
  };
}

export const gemini: Vendor = {
  address: () => "https://generativelanguage.googleapis.com/v1beta",
  open,
  starter: {
    provider: `gemini:
  type: gemini
  apiKeyEnv: GEMINI_API_KEY`,
    voices: `gemini_kore:
  provider: gemini
  model: gemini-3.8-flash-tts
  voice: Kore
  description: Many languages, female
  pricePerMillionChars: 40 # A guess for English; about 140 for Chinese. Gemini bills by the audio's length
  consent: stock voice`,
    imageModels: `nano_banana:
  provider: gemini
  model: gemini-nano-banana-2.1
  pricePerImage: 0.034 # A guess to check, for the default imageSize of 1K`,
  },
};
