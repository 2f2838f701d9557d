import type { View } from "../../view.ts";

export default {
  names: { en: "Speech", zh: "语音" },
  wordsField: "text",
  orderFields: {
    voiceId: { en: "Voice", zh: "音色" },
    speed: { en: "Speed", zh: "语速", usual: 1 },
    emotion: { en: "Emotion", zh: "情绪" },
    instructions: { en: "Instructions", zh: "语气" },
    pronunciations: { en: "Pronunciations", zh: "读音替换" },
    retake: { en: "Retake", zh: "重录" },
  },
} satisfies View;
