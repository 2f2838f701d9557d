import type { View } from "../../view.ts";

export default { names: { en: "Image", zh: "图片" }, wordsField: "prompt" } satisfies View;
