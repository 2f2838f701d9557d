import type { View } from "../../view.ts";

export default { names: { en: "Publishing", zh: "发布" }, wordsField: "summary" } satisfies View;
