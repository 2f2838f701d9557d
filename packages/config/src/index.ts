export * from "./catalogue-file.ts";
export * from "./catalogue-schema.ts";
export * from "./environment.ts";
export * from "./find-program.ts";
export * from "./proxy-settings.ts";
export type { ChannelEntry, PodcastEntry, SourceEntry, WordPressEntry } from "./publishing-schema.ts";
