import type { View } from "../../view.ts";

export default {
  names: { en: "Speech", zh: "语音" },
  wordsField: "text",
  orderFields: { voiceId: { en: "Voice", zh: "音色" }, instructions: { en: "Instructions", zh: "语气" } },
} satisfies View;
