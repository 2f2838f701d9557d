import type { View } from "../../view.ts";

export default {
  names: { en: "Book", zh: "有声书" },
  wordsField: "title",
  orderFields: {
    chapters: { en: "Chapters", zh: "章节" },
    cover: { en: "Cover", zh: "封面" },
    tags: { en: "Tags", zh: "标签" },
  },
} satisfies View;
