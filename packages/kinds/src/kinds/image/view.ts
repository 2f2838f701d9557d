import type { View } from "../../view.ts";

export default {
  names: { en: "Image", zh: "图片" },
  wordsField: "prompt",
  orderFields: {
    count: { en: "Pictures", zh: "张数" },
    title: { en: "Title", zh: "标题" },
    model: { en: "Model", zh: "模型" },
    width: { en: "Width", zh: "宽" },
    height: { en: "Height", zh: "高" },
    seed: { en: "Seed", zh: "种子" },
    references: { en: "References", zh: "参考图" },
  },
} satisfies View;
