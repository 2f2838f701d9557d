import type { View } from "../../view.ts";

export default {
  names: { en: "Dialogue", zh: "多人对白" },
  wordsField: "script",
  orderFields: {
    voiceMapping: { en: "Voices", zh: "音色" },
    retake: { en: "Turns to retake", zh: "重录的台词" },
    prose: { en: "Read as prose", zh: "按文章朗读", usual: false },
    quotes: { en: "Voice for quotes", zh: "对话的音色" },
    characters: { en: "Characters", zh: "人物" },
    speed: { en: "Speed", zh: "语速", usual: 1 },
    emotion: { en: "Emotion", zh: "情绪" },
    instructions: { en: "Instructions", zh: "语气" },
    pronunciations: { en: "Pronunciations", zh: "读音替换" },
    intro: { en: "Intro", zh: "片头" },
    outro: { en: "Outro", zh: "片尾" },
    cover: { en: "Cover", zh: "封面" },
    tags: { en: "Tags", zh: "标签" },
  },
} satisfies View;
