export type * from "./adapter.ts";
export * from "./catalogue.ts";
export * from "./plan-image.ts";
export * from "./plan-speech.ts";
export type { Provider } from "./provider.ts";
export * from "./starter.ts";
export { VENDOR_NAMES } from "./vendors.ts";
export * from "./plan-dialogue.ts";
export { describeSizes } from "./sizes.ts";
