/** Parts a request's manner into what a voice's provider does, what we do for it, and what neither can. */
import type { Voice } from "@onetake/catalogue";
import { type Manner, type FieldError, type PricedOrder, Problem } from "@onetake/contracts";
import { Pronunciations } from "./pronunciations.ts";

/** Pronunciations may lengthen a text this much. Without a bound, a short request could order millions of characters. */
const MOST_GROWTH = { times: 4, plus: 200 };

/** The other words that people write for each emotion. */
const EMOTION_WORDS: Record<string, string> = {
  happy: "高兴 开心 快乐 愉快 欢快 兴奋 happily cheerful cheerfully joyful excited excitedly",
  sad: "悲伤 难过 伤心 低沉 低落 沮丧 哽咽 sadly sorrowful tearful",
  angry: "愤怒 生气 恼怒 angrily furious furiously",
  fearful: "害怕 恐惧 惊恐 fearfully afraid scared frightened",
  disgusted: "厌恶 嫌弃",
  surprised: "惊讶 吃惊 astonished amazed",
  calm: "平静 中性 冷静 calmly",
  whisper: "耳语 whispers whispering whispered",
};
const EMOTIONS = new Map(
  Object.entries(EMOTION_WORDS).flatMap(([emotion, words]) => words.split(" ").map((word) => [word, emotion])),
);

export function emotionNamed(name: string): string {
  const word = name.toLowerCase().replace(/[地的]$/, "");
  return EMOTIONS.get(word) ?? word;
}

export const isEmotion = (words: string): boolean => Object.hasOwn(EMOTION_WORDS, emotionNamed(words));

/** How one passage is said, where a script's direction differs from the request. */
export type MannerChange = Partial<Pick<Manner, "speed" | "emotion" | "instructions">>;

/** A request's manner, made ready to be applied to each of its texts. */
export class SpeechManner {
  private readonly emotion?: string;

  constructor(
    private readonly wanted: Partial<Manner> = {},
    private readonly pronunciations = new Pronunciations(wanted.pronunciations),
  ) {
    this.emotion = wanted.emotion && emotionNamed(wanted.emotion);
  }

  /** A direction's instructions follow the request's own, and the rest of it replaces them. */
  directed(change: MannerChange): SpeechManner {
    const { speed = this.wanted.speed, emotion = this.emotion } = change;
    const instructions = [this.wanted.instructions, change.instructions].filter(Boolean).join("\n") || undefined;
    return new SpeechManner({ speed, emotion, instructions }, this.pronunciations);
  }

  /** Throws a problem that names each thing which one of these voices cannot do. */
  check(voices: Voice[]): void {
    const { emotion, wanted } = this;
    const errors = voices.flatMap(({ id, rules }): FieldError[] => {
      const { emotions = [], instructions } = rules.manner ?? {};
      const leaveOut = `is not taken by the voice ${id}; leave it out`;
      const objections = {
        emotion:
          emotion &&
          !emotions.includes(emotion) &&
          (emotions.length > 0 ? `must be one of these for the voice ${id}: ${emotions.join(", ")}` : leaveOut),
        instructions: wanted.instructions && !instructions && leaveOut,
      };
      return Object.entries(objections).flatMap(([path, message]) => (message ? { path, message } : []));
    });
    if (errors.length > 0) throw Problem.ofFields(errors);
  }

  /** The text as the provider gets it. */
  textFor(voice: Voice, written: string): string {
    if (this.nativePronunciations(voice, written)) return written;
    const text = this.pronunciations.putInto(written);
    if (text.length <= written.length * MOST_GROWTH.times + MOST_GROWTH.plus) return text;
    throw Problem.ofField("pronunciations", `would make a text over ${MOST_GROWTH.times} times as long; shorten them`);
  }

  /** The voice's options for this text. With no manner they are the catalogue's own, and so is the order's reuse key. */
  settingsFor(voice: Voice, written: string): Pick<PricedOrder, "tempo" | "hasDelivery"> & Pick<Voice, "options"> {
    const { speed = 1, instructions } = this.wanted;
    const { manner, tempo: own = 1 } = voice.rules;
    const isNative = manner?.speed && speed >= manner.speed.min && speed <= manner.speed.max;
    const tempo = speed * own === 1 || isNative ? undefined : speed * own;
    const native = {
      speed: speed !== 1 && isNative ? speed : undefined,
      emotion: this.emotion,
      instructions,
      pronunciations: this.nativePronunciations(voice, written),
    };
    if (!manner || !Object.values(native).some(Boolean)) return { options: voice.options, tempo };
    const changed = Object.entries(manner.toOptions(native)).filter(([, value]) => value !== undefined);
    return { options: { ...voice.options, ...Object.fromEntries(changed) }, tempo, hasDelivery: true };
  }

  /** A provider's list parts a word from its reading with a slash, so it cannot hold a word such as `km/h`. */
  private nativePronunciations({ rules }: Voice, text: string): Record<string, string> | undefined {
    const used = rules.manner?.pronunciations ? this.pronunciations.usedIn(text) : undefined;
    return used && !Object.entries(used).flat().join("").includes("/") ? used : undefined;
  }
}
