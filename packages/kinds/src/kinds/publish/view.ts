import type { View } from "../../view.ts";

export default {
  names: { en: "Publishing", zh: "发布" },
  wordsField: "summary",
  orderFields: { platform: { en: "Channel", zh: "渠道" } },
} satisfies View;
