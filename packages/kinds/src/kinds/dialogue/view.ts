import type { View } from "../../view.ts";

export default { names: { en: "Dialogue", zh: "多人对白" }, wordsField: "script" } satisfies View;
