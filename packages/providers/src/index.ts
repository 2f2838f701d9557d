export type * from "./adapter.ts";
export * from "./builtin/catalogue.ts";
export * from "./catalogue.ts";
export * from "./plan-image.ts";
export * from "./plan-speech.ts";
export type { Provider } from "./provider.ts";
