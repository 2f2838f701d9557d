export { nameFile, type ReadyFile, storeFiles } from "./files.ts";
export type { FinishedCall, InputFile, OutputPlace, Plan } from "./kind.ts";
export { KINDS, MEDIUMS, TOOLS } from "./registry.ts";
export { clipFilesIn } from "./mediums/tts/kept-clips.ts";
export { BadAudioError, LineChecker } from "./mediums/tts/line-checker.ts";
export { alsoAsText } from "./tool-arguments.ts";
