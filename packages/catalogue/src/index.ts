export { Catalogue, type ImageModel, type Voice } from "./catalogue.ts";
export { choices } from "./choices.ts";
export { catalogueSchema, SCHEMA_FILE } from "./json-schema.ts";
export { defaultImageModelFor, findImageModel, findVoice } from "./look-up.ts";
export { describeSizes, nearestSize, parseSize } from "./sizes.ts";
export { BUILTIN_CATALOGUE, STARTER_NAMES, starterCatalogue, starterFiles } from "./starter.ts";
export { type Channel, passwordFault, type Podcast, switchNameOf, type WordPress } from "./channels.ts";
