import { AudioFormat } from "@onetake/contracts";
import { z } from "zod";
import type { Tool } from "../../kind.ts";
import { AUDIO_RESULT_FIELDS, audioResult } from "../../mediums/tts/tool-result.ts";
import { reuseOfSpeech } from "../../tool-arguments.ts";

const input = z.object({
  text: z.string().describe("Exactly what to say"),
  voice_id: z.string(),
  format: AudioFormat.optional(),
  reuse: reuseOfSpeech,
});

export const tool: Tool<typeof input> = {
  name: "synthesize_voice",
  description:
    "Speak text in one voice; gives an audio URL. Not for several speakers (use synthesize_multi_voice), music or transcription.",
  input,
  limits: ({ voices }) => ({
    text: { maxLength: voices[0]?.maxChars },
    voice_id: { enum: voices.map(({ id }) => id) },
  }),
  toRequest: ({ voice_id: voiceId, ...rest }) => ({ ...rest, voiceId }),
  words: { voiceId: "voice_id" },
  gives: [...AUDIO_RESULT_FIELDS],
  toResult: ([audio]) => audioResult(audio),
};
