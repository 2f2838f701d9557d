export type {
  Delivered,
  Failure,
  Listing,
  Outcome,
  Progress,
  RawReply,
  Replied,
  TimeSpan,
  Unreachable,
} from "./adapter.ts";
export { Catalogue } from "./catalogue.ts";
export { audio, decompressReply } from "./http/vendor-api.ts";
export { planDialogue } from "./plan-dialogue.ts";
export { findImageModel, planImage } from "./plan-image.ts";
export { findVoice, planSpeech } from "./plan-speech.ts";
export { Provider } from "./provider.ts";
export { decodeReply, encodeReply, isHeavy, isPacked } from "./raw-reply.ts";
export { describeSizes } from "./sizes.ts";
export { BUILTIN_CATALOGUE, starterCatalogue } from "./starter.ts";
export { VENDOR_NAMES } from "./vendors.ts";
