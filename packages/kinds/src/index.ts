export { nameFile, type ReadyFile, storeFiles } from "./files.ts";
export type { Assembled, InputFile, Plan, QuoteNotes } from "./kind.ts";
export { KINDS, MEDIUMS } from "./registry.ts";
export { reuseKeyOf } from "./reuse-key.ts";
export { findRoles } from "./kinds/dialogue/script/roles.ts";
