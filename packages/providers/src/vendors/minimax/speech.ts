import { parseSettings } from "@onetake/config";
import { countChars, type SpeechOrder } from "@onetake/contracts";
import { z } from "zod";
import type { Adapter } from "../../adapter.ts";
import { Count, HexBytes } from "../../http/fields.ts";
import { fromLinkField, isInline, isWebLink, resultOf } from "../../http/results.ts";
import { json, type VendorApi } from "../../http/vendor-api.ts";

const FINISHED = 2;

const Options = z.strictObject({
  speed: z.number().min(0.5).max(2).optional(),
  vol: z.number().positive().max(10).optional(),
  pitch: z.int().min(-12).max(12).optional(),
  emotion: z
    .enum(["happy", "sad", "angry", "fearful", "disgusted", "surprised", "calm", "fluent", "whisper"])
    .optional(),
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

const countHanTwice = (text: string): number => countChars(text) + (text.match(/\p{Script=Han}/gu)?.length ?? 0);

const pauseObjection = (text: string): string | undefined =>
  /<#[^#]*#>/.test(text) ? "has a mark like <#1#>, which MiniMax takes as a pause; remove it" : undefined;

export function speech(api: VendorApi, { inChina }: { inChina: boolean }): Adapter["tts"] {
  return {
    rules(voice, at) {
      parseSettings(Voice, voice, at);
      return { maxChars: 9_999, billedChars: inChina ? countHanTwice : countChars, objection: pauseObjection };
    },
    ...api.purchase(json(Speech), {
      request({ model, voice, text, format, options = {} }: SpeechOrder) {
        const { speed, vol, pitch, emotion, ...topLevel } = options;
        const voice_setting = { voice_id: voice, speed, vol, pitch, emotion };
        const audio_setting = { format, sample_rate: 32_000, channel: 1 };
        return { path: "/v1/t2a_v2", body: { ...topLevel, model, text, voice_setting, audio_setting } };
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
