import type { View } from "../../view.ts";

export default {
  names: { en: "Dialogue", zh: "多人对白" },
  wordsField: "script",
  orderFields: { voiceMapping: { en: "Voices", zh: "音色" }, retake: { en: "Turns to retake", zh: "重录的台词" } },
} satisfies View;
