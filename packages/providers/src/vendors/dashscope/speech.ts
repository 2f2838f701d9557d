import { type VoiceEntry } from "@onetake/config";
import type { SpeechOrder } from "@onetake/contracts";
import { parseSettings } from "@onetake/input";
import { z } from "zod";
import type { Speaking, VoiceRules } from "../../adapter.ts";
import { countHanTwice } from "../../han-billing.ts";
import { Count } from "../../http/fields.ts";
import { fromLinkField, resultOf } from "../../http/results.ts";
import { json, type VendorApi } from "../../http/vendor-api.ts";
import { scaleSpeed, speedsAround } from "../../speed.ts";

const QWEN_PATH = "/api/v1/services/aigc/multimodal-generation/generation";
const COSYVOICE_PATH = "/api/v1/services/audio/tts/SpeechSynthesizer";

/** Qwen-TTS has a route and fields of its own. CosyVoice and Qwen-Audio-TTS share the other. */
const isQwenTts = (model = ""): boolean => /^qwen\d*-tts/.test(model);

const QwenOptions = z.strictObject({ language_type: z.string().optional(), instructions: z.string().optional() });
const CosyVoiceOptions = z.strictObject({
  rate: z.number().min(0.5).max(2).optional(),
  pitch: z.number().min(0.5).max(2).optional(),
  volume: z.int().min(0).max(100).optional(),
  seed: z.int().min(0).optional(),
  language_hints: z.array(z.string()).optional(),
  instruction: z.string().optional(),
});

const Speech = z.object({
  output: z.object({ audio: z.object({ url: z.string().min(1) }) }),
  usage: z.object({ characters: Count }).nullish().catch(undefined),
});

function rules(voice: VoiceEntry, at: string): VoiceRules {
  const { model } = parseSettings(z.object({ model: z.string() }), voice, at);
  if (isQwenTts(model)) {
    parseSettings(QwenOptions, voice.options, `${at}.options`);
    const manner: VoiceRules["manner"] = {
      instructions: model.includes("instruct"),
      toOptions: ({ instructions }) => ({ instructions }),
    };
    // The limit is 600, in which a Han character may count twice.
    return { maxChars: 300, billedChars: countHanTwice, manner };
  }
  const { rate = 1 } = parseSettings(CosyVoiceOptions, voice.options, `${at}.options`);
  const manner: VoiceRules["manner"] = {
    speed: speedsAround(rate, 0.5, 2),
    instructions: !/^cosyvoice-v[12]/.test(model),
    toOptions: ({ speed, instructions }) => ({ rate: scaleSpeed(rate, speed), instruction: instructions }),
  };
  return { maxChars: 1_000, billedChars: countHanTwice, manner };
}

export const speech = (api: VendorApi): Speaking => ({
  rules,
  ...api.purchase(json(Speech), {
    request: ({ model, voice, text, format, options }: SpeechOrder) =>
      isQwenTts(model)
        ? { path: QWEN_PATH, body: { model, input: { ...options, text, voice } } }
        : { path: COSYVOICE_PATH, body: { model, input: { ...options, text, voice, format } } },
    outcome: ({ data, traceId }) =>
      resultOf([fromLinkField(data.output.audio.url)], { wanted: 1, traceId, billedUnits: data.usage?.characters }),
  }),
});
