export { Catalogue, type ImageModel, type Voice } from "./catalogue.ts";
export { choices } from "./choices.ts";
export { defaultImageModelFor, findImageModel, findVoice } from "./look-up.ts";
export { describeSizes, nearestSize, parseSize } from "./sizes.ts";
export { BUILTIN_CATALOGUE, starterCatalogue } from "./starter.ts";
