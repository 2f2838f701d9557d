export type {
  Delivered,
  ImageRules,
  Listing,
  Outcome,
  Progress,
  RawReply,
  Replied,
  Starter,
  TimeSpan,
  Unreachable,
  VoiceRules,
} from "./adapter.ts";
export { decompressReply } from "./http/vendor-api.ts";
export { Provider } from "./provider.ts";
export { decodeReply, encodeReply, isHeavy, isPacked } from "./raw-reply.ts";
export { speedOf } from "./speed.ts";
export type { Template } from "./templates/template.ts";
export { STARTERS, VENDOR_NAMES, type VendorName, VENDORS } from "./registry.ts";
