import { AudioFormat, LIMITS } from "@onetake/contracts";
import { z } from "zod";
import type { Tool } from "../../kind.ts";
import { AUDIO_RESULT_FIELDS, audioResult } from "../../mediums/tts/tool-result.ts";
import { alsoAsText, reuseOfSpeech } from "../../tool-arguments.ts";

const voiceOrBlank = z.preprocess((voice) => voice ?? "", z.string());

const input = z.object({
  script: z.string().meta({ description: "One turn per line: 【role】words", maxLength: LIMITS.scriptChars }),
  voice_mapping: alsoAsText(z.record(z.string(), voiceOrBlank)).describe('Every role to a voice ID; "" skips a role'),
  format: AudioFormat.optional(),
  reuse: reuseOfSpeech,
  based_on: z.string().optional().describe("An earlier task_id, whose readings are kept"),
});

export const tool: Tool<typeof input> = {
  name: "synthesize_multi_voice",
  description: "Record a script with several speakers as one audio file, with subtitles. Not for one voice.",
  input,
  limits: ({ voices }) => ({
    voice_mapping: { additionalProperties: { type: "string", enum: [...voices.map(({ id }) => id), ""] } },
  }),
  toRequest: ({ voice_mapping, based_on: basedOn, ...rest }) => ({
    ...rest,
    voiceMapping: Object.fromEntries(Object.entries(voice_mapping).map(([role, voice]) => [role, voice || null])),
    basedOn,
  }),
  words: { voiceMapping: "voice_mapping", "to null": 'to ""' },
  gives: [...AUDIO_RESULT_FIELDS, "subtitles_url"],
  toResult: ([audio, subtitles]) => ({ ...audioResult(audio), subtitles_url: subtitles?.url }),
};
