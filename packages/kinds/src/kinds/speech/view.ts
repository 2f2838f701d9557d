import type { View } from "../../view.ts";

export default { names: { en: "Speech", zh: "语音" }, wordsField: "text" } satisfies View;
