import { LIMITS, OPENAI_NAMES } from "@onetake/contracts";
import { parseSettings, SetupError } from "@onetake/input";
import { drawCover } from "@onetake/media";
import { z } from "zod";
import type { Adapter, Outcome, Vendor } from "../../adapter.ts";
import { Nothing } from "../../http/fields.ts";
import { speedsAround, USUAL_WORDS_PER_MINUTE } from "../../speed.ts";
import { lacksVoice, NoSuchVoiceError, speak } from "./espeak.ts";
import { FLITE_VOICES, isFliteVoice, speakWithFlite } from "./flite.ts";
import { withoutMarkdown } from "@onetake/manuscript/speech";
import { scriptObjection } from "./scripts.ts";
import { spokenText } from "./spoken-text.ts";
import { BUILTIN_STARTER } from "./starter.ts";

const VoiceOptions = z.strictObject({
  wordsPerMinute: z.int().min(80).max(450).optional(),
  pitch: z.int().min(0).max(99).optional(),
});

const FliteVoice = z.object({
  voice: z.enum(Object.keys(FLITE_VOICES)),
  options: VoiceOptions.omit({ pitch: true }),
});

/** eSpeak NG's name for the language that a voice reads. */
const languageOf = (voice: string): string => (isFliteVoice(voice) ? "en-us" : voice);

/** Nothing here is billed, so whatever goes wrong may simply be tried again. */
async function make(files: Promise<Buffer>[]): Promise<Outcome> {
  try {
    return { kind: "delivered", files: await Promise.all(files) };
  } catch (error) {
    const { message } = error as Error;
    if (error instanceof NoSuchVoiceError) return { kind: "provider_rejected", message };
    return { kind: "unavailable", message };
  }
}

function open(): Adapter {
  return {
    tts: {
      rules({ voice, options }, at) {
        if (isFliteVoice(voice)) parseSettings(FliteVoice, { voice, options }, at);
        else if (lacksVoice(voice))
          throw new SetupError(
            `${at}.voice is ${JSON.stringify(voice)}, which eSpeak NG lacks. List its voices with: espeak-ng --voices`,
          );
        const { wordsPerMinute = USUAL_WORDS_PER_MINUTE } = parseSettings(VoiceOptions, options, `${at}.options`);
        return {
          maxChars: LIMITS.defaultSpeechChars,
          objection: (text) => scriptObjection(languageOf(voice), withoutMarkdown(text)),
          manner: {
            speed: speedsAround(wordsPerMinute, 80, 450),
            toOptions: ({ speed = 1 }) => ({ wordsPerMinute: Math.round(wordsPerMinute * speed) }),
          },
          // eSpeak NG's female variants are f1 to f5.
          aliases:
            /\+f\d/.test(voice) || FLITE_VOICES[voice] === "female"
              ? OPENAI_NAMES.femaleVoices
              : OPENAI_NAMES.maleVoices,
        };
      },
      send({ text, voice, options }, { deadline }) {
        const signal = AbortSignal.timeout(Math.max(0, deadline - Date.now()));
        const spoken = {
          text: spokenText(text, languageOf(voice)),
          voice,
          signal,
          ...VoiceOptions.parse(options ?? {}),
        };
        const speed = (spoken.wordsPerMinute ?? USUAL_WORDS_PER_MINUTE) / USUAL_WORDS_PER_MINUTE;
        return make([isFliteVoice(voice) ? speakWithFlite({ ...spoken, speed }) : speak(spoken)]);
      },
    },
    image: {
      rules(model, at) {
        parseSettings(z.object({ model: z.literal("cover"), options: Nothing }), model, at);
        const sizes = { min: 256, max: 4_096 };
        return {
          maxPromptChars: 1_500,
          sizes,
          maxCount: LIMITS.imagesPerJob,
          maxSeed: Number.MAX_SAFE_INTEGER,
          maxReferences: 1,
          maxCountWithReferences: 1,
          givesReferenceBack: true,
          aliases: OPENAI_NAMES.imageModels,
        };
      },
      send({ prompt, seed, width, height, count }, { references: [background] = [] }) {
        if (background) return make([Promise.resolve(background)]);
        return make(Array.from({ length: count }, (_, variant) => drawCover({ prompt, seed, variant, width, height })));
      },
    },
  };
}

export const builtin: Vendor = { address: "local", needsKey: () => false, open, starter: BUILTIN_STARTER };
