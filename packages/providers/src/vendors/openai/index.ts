import type { SpeechOrder } from "@onetake/contracts";
import { parseSettings } from "@onetake/input";
import { z } from "zod";
import type { Adapter, AdapterSetup, Vendor } from "../../adapter.ts";
import { audio, bearer, VendorApi } from "../../http/vendor-api.ts";
import { scaleSpeed, speedsAround } from "../../speed.ts";
import { fillHeaders } from "../../templates/placeholders.ts";
import { checkHeaders, describedVoice, Headers } from "../../templates/rules.ts";
import { keyAlone } from "../../templates/values.ts";
import { vendorError } from "./errors.ts";
import { Extras } from "./extras.ts";
import { images, Server } from "./images.ts";
import { KOKORO_STARTER } from "./kokoro.ts";

const Settings = z.strictObject({ server: Server.optional(), headers: Headers.optional() });
const Voice = z.object({
  model: z.string(),
  options: z.strictObject({
    speed: z.number().min(0.25).max(4).optional(),
    instructions: z.string().max(4_096).optional(),
  }),
});

const isOpenAi = (baseUrl: string): boolean => /(^|\.)api\.openai\.com$/.test(new URL(baseUrl).hostname);

function open(setup: AdapterSetup): Adapter {
  const { baseUrl, apiKey, settings, at } = setup;
  const { server = isOpenAi(baseUrl) ? "openai" : undefined, headers } = parseSettings(Settings, settings, at);
  checkHeaders(headers, setup, `${at}.headers`);
  const extras = new Extras(setup, headers);
  const api = new VendorApi(baseUrl, {
    name: server === "openai" ? "OpenAI" : "The OpenAI-compatible server",
    headers: () => ({ ...bearer(apiKey), ...fillHeaders(headers, keyAlone(apiKey)) }),
    vendorError,
    traceId: ({ headers }) => headers["x-request-id"],
  });
  return {
    tts: {
      rules(voice, at) {
        const { plain, described } = extras.check("tts", voice, at);
        const { model, options } = parseSettings(Voice, plain, at);
        const extra = voice.extraBody && describedVoice(setup, described, at, { request: voice.extraBody, headers });
        const { speed: own = 1 } = options;
        return {
          template: extra?.template,
          maxChars: 4_096,
          manner: {
            // Outside the narrower range, speaches breaks off a reply that it has begun.
            speed: server === "openai" ? speedsAround(own, 0.25, 4) : speedsAround(own, 0.5, 2),
            // Other models ignore them without a word, unless the catalogue shows that this one does not.
            instructions: /^gpt-.*tts/.test(model) || options.instructions !== undefined || extra?.manner?.instructions,
            toOptions: ({ speed, instructions }) => ({ speed: scaleSpeed(own, speed), instructions }),
          },
        };
      },
      readLive: (body) => body,
      ...api.purchase(audio, {
        request(order: SpeechOrder, attempt) {
          const { model, voice, text, format } = order;
          return {
            path: "/audio/speech",
            ...extras.add(order, attempt, { model, voice, input: text, response_format: format }),
          };
        },
        outcome: ({ data, traceId }) => ({ kind: "delivered", files: [data], traceId }),
      }),
    },
    image: images(api, setup, extras, server),
    ping: (deadline) => api.ping("/models", deadline),
  };
}

export const openai: Vendor = {
  address: () => "https://api.openai.com/v1",
  needsKey: isOpenAi,
  settings: Settings,
  templates: "extraBody",
  otherStarters: { kokoro: KOKORO_STARTER },
  open,
  starter: {
    provider: `openai: # Images only: OpenAI's speech models shut down on 2027-01-06
  type: openai
  apiKeyEnv: OPENAI_API_KEY
  # baseUrl: http://127.0.0.1:8880/v1 # A compatible server, for speech or images. It may need no apiKeyEnv`,
    imageModels: `gpt_image:
  provider: openai
  model: gpt-image-2.6-flare
  pricePerImage: 0.04 # A guess to check: OpenAI bills $30 a million image tokens, so size and quality matter
  options: { quality: medium }`,
  },
};
