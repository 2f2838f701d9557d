export { nameFile, type ReadyFile, storeFiles } from "./files.ts";
export type { Assembled, InputFile, Plan, QuoteNotes } from "./kind.ts";
export { KINDS, MEDIUMS, TOOLS } from "./registry.ts";
export { outlineScript } from "./kinds/dialogue/outline.ts";
export { alsoAsText } from "./tool-arguments.ts";
