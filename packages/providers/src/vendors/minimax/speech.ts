import { countChars, type SpeechOrder } from "@onetake/contracts";
import { parseSettings } from "@onetake/input";
import { z } from "zod";
import type { Adapter, VoiceRules } from "../../adapter.ts";
import { countHanTwice } from "../../han-billing.ts";
import { Count, HexBytes } from "../../http/fields.ts";
import { fromLinkField, isInline, isWebLink, resultOf } from "../../http/results.ts";
import { json, type VendorApi } from "../../http/vendor-api.ts";
import { scaleSpeed, speedsAround } from "../../speed.ts";
import { FINISHED, readLive } from "./speech-events.ts";

const SAMPLE_RATE = 32_000;

/** MiniMax streams no WAV. A streamed MP3 has no header to give its length, so its bit rate must. */
const STREAMED_FORMATS = { wav: { format: "pcm" }, mp3: { format: "mp3", force_cbr: true } };

const EMOTIONS = ["happy", "sad", "angry", "fearful", "disgusted", "surprised", "calm"];
const EMOTIONS_OF_2_6 = ["fluent", "whisper"];

const Options = z.strictObject({
  speed: z.number().min(0.5).max(2).optional(),
  vol: z.number().positive().max(10).optional(),
  pitch: z.int().min(-12).max(12).optional(),
  emotion: z.enum([...EMOTIONS, ...EMOTIONS_OF_2_6]).optional(),
  language_boost: z
    .string()
    .regex(/^(auto|[A-Z][a-z]+(,[A-Z][a-z]+)?)$/, "must be auto or a language's English name, such as Chinese")
    .optional(),
  text_normalization_mode: z.enum(["basic", "quality"]).optional(),
  pronunciation_dict: z
    .strictObject({ tone: z.array(z.string().regex(/.\/./, "must look like original/replacement")) })
    .optional(),
});
const Voice = z.object({ model: z.string(), options: Options });

const LinkOrBase64 = z
  .string()
  .refine((text) => isWebLink(text) || isInline(text))
  .transform(fromLinkField);

const Speech = z.object({
  data: z.object({ audio: z.union([LinkOrBase64, HexBytes]), status: z.literal(FINISHED).optional() }),
  extra_info: z.object({ usage_characters: Count }).nullish(),
});

const pauseObjection = (text: string): string | undefined =>
  /<#[^#]*#>/.test(text) ? "has a mark like <#1#>, which MiniMax takes as a pause; remove it" : undefined;

export function speech(api: VendorApi, { inChina }: { inChina: boolean }): Adapter["tts"] {
  return {
    rules(voice, at) {
      const { model, options } = parseSettings(Voice, voice, at);
      const { speed: own = 1, pronunciation_dict: { tone = [] } = {} } = options;
      const manner: VoiceRules["manner"] = {
        speed: speedsAround(own, 0.5, 2),
        emotions: [...EMOTIONS, ...(model.startsWith("speech-2.6") ? EMOTIONS_OF_2_6 : [])],
        pronunciations: true,
        toOptions: ({ speed, emotion, pronunciations }) => ({
          speed: scaleSpeed(own, speed),
          emotion,
          pronunciation_dict: pronunciations && {
            tone: [
              ...Object.entries(pronunciations).map((pair) => pair.join("/")),
              ...tone.filter((entry) => !Object.hasOwn(pronunciations, entry.split("/")[0] ?? "")),
            ],
          },
        }),
      };
      return {
        maxChars: 9_999,
        billedChars: inChina ? countHanTwice : countChars,
        objection: pauseObjection,
        manner,
      };
    },
    readLive,
    bareSampleRate: SAMPLE_RATE,
    ...api.purchase(json(Speech), {
      request({ model, voice, text, format, options = {} }: SpeechOrder) {
        const { speed, vol, pitch, emotion, ...topLevel } = options;
        const voice_setting = { voice_id: voice, speed, vol, pitch, emotion };
        const audio_setting = { ...STREAMED_FORMATS[format], sample_rate: SAMPLE_RATE, channel: 1 };
        const streaming = { stream: true, stream_options: { exclude_aggregated_audio: true } };
        return { path: "/v1/t2a_v2", body: { ...topLevel, model, text, voice_setting, audio_setting, ...streaming } };
      },
      outcome({ data: { data, extra_info }, traceId }) {
        const facts = { billedUnits: extra_info?.usage_characters, traceId };
        return Buffer.isBuffer(data.audio)
          ? { kind: "delivered", files: [data.audio], ...facts }
          : resultOf([data.audio], { wanted: 1, ...facts });
      },
    }),
  };
}
