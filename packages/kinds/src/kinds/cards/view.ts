import type { View } from "../../view.ts";

export default {
  names: { en: "Cards", zh: "图文卡片" },
  wordsField: "text",
  orderFields: {
    theme: { en: "Theme", zh: "主题" },
    footer: { en: "Footer", zh: "页脚" },
    background: { en: "Background", zh: "背景" },
    width: { en: "Width", zh: "宽" },
    height: { en: "Height", zh: "高" },
  },
} satisfies View;
