import type { SpeechOrder } from "@onetake/contracts";
import { parseSettings } from "@onetake/input";
import { z } from "zod";
import type { Adapter, AdapterSetup, Vendor } from "../../adapter.ts";
import { AccountVoice, Count, VOICE_PLACEHOLDER } from "../../http/fields.ts";
import { audio, VendorApi } from "../../http/vendor-api.ts";
import { scaleSpeed, speedsAround } from "../../speed.ts";
import { vendorError } from "./errors.ts";
import { history } from "./history.ts";

const DEFAULT_MODEL = "eleven_multilingual_v2";
/** These are the best that every plan allows. */
const SAMPLE_RATE = 24_000;
const OUTPUT_FORMATS = { wav: `pcm_${SAMPLE_RATE}`, mp3: "mp3_44100_128" };
const MAX_CHARS = new Map([
  ["eleven_multilingual_v2", 10_000],
  ["eleven_flash_v2_5", 40_000],
  ["eleven_turbo_v2_5", 40_000],
  ["eleven_flash_v2", 30_000],
  ["eleven_turbo_v2", 30_000],
  ["eleven_v4", 10_000],
]);
/** The lowest known limit, which is eleven_v3's. */
const OTHER_MAX_CHARS = 5_000;

/** These accept `speed`, and take no notice of it. */
const IGNORES_SPEED = /^eleven_v[34]/;

const Share = z.number().min(0).max(1).optional();
const Voice = z
  .object({
    voice: AccountVoice.regex(/^[\w-]+$/, "must be a voice's ID, not its name"),
    model: z.string().default(DEFAULT_MODEL),
    options: z.strictObject({
      stability: Share,
      similarity_boost: Share,
      style: Share,
      use_speaker_boost: z.boolean().optional(),
      speed: z.number().min(0.7).max(1.2).optional(),
      language_code: z
        .string()
        .regex(/^[a-z]{2}$/, "must be two small letters, such as en")
        .optional(),
      seed: z.uint32().optional(),
      apply_text_normalization: z.enum(["auto", "on", "off"]).optional(),
    }),
  })
  .refine(({ model, options }) => model !== DEFAULT_MODEL || !options.language_code, {
    path: ["options", "language_code"],
    error: `is not taken by ${DEFAULT_MODEL}; remove it`,
  });

function open({ baseUrl, apiKey }: AdapterSetup): Adapter {
  const headers = (): Record<string, string> => (apiKey ? { "xi-api-key": apiKey } : {});
  const api = new VendorApi(baseUrl, {
    name: "ElevenLabs",
    headers,
    vendorError,
    traceId: (reply) => reply.headers["request-id"],
  });
  return {
    tts: {
      rules(voice, at) {
        const { model, options } = parseSettings(Voice, voice, at);
        const { speed: own = 1 } = options;
        const maxChars = MAX_CHARS.get(model) ?? OTHER_MAX_CHARS;
        if (IGNORES_SPEED.test(model)) return { maxChars, tempo: own };
        return {
          maxChars,
          manner: {
            speed: speedsAround(own, 0.7, 1.2),
            toOptions: ({ speed }) => ({ speed: scaleSpeed(own, speed) }),
          },
        };
      },
      readLive: (body) => body,
      bareSampleRate: SAMPLE_RATE,
      ...api.purchase(audio, {
        request({ model = DEFAULT_MODEL, voice, text, format, options = {} }: SpeechOrder) {
          const { language_code, seed, apply_text_normalization, ...tuning } = options;
          // Left out, the voice's stored settings apply.
          const voice_settings = Object.keys(tuning).length > 0 ? tuning : undefined;
          const body = { text, model_id: model, voice_settings, language_code, seed, apply_text_normalization };
          return { path: `/v1/text-to-speech/${voice}/stream?output_format=${OUTPUT_FORMATS[format]}`, body };
        },
        outcome({ data, headers, traceId }) {
          const billedUnits = Count.parse(headers["character-cost"] ?? headers["x-character-count"]);
          return { kind: "delivered", files: [data], billedUnits, traceId };
        },
      }),
    },
    history: history(api, baseUrl, DEFAULT_MODEL),
    ping: (deadline) => api.ping("/v1/history?page_size=1", deadline),
    downloadHeaders: headers,
  };
}

export const elevenlabs: Vendor = {
  address: () => "https://api.elevenlabs.io",
  open,
  starter: {
    provider: `elevenlabs: # Fill in the voice below
  type: elevenlabs
  apiKeyEnv: ELEVENLABS_API_KEY
  concurrency: 2 # What the free plan allows; paid plans allow 3 to 15`,
    voices: `elevenlabs_voice:
  provider: elevenlabs
  model: ${DEFAULT_MODEL}
  voice: ${VOICE_PLACEHOLDER} # No voice is in every account
  pricePerMillionChars: 200 # A guess to check: what a million credits cost on your plan`,
  },
};
