export * from "./catalogue-file.ts";
export * from "./catalogue-schema.ts";
export * from "./environment.ts";
export * from "./setup-error.ts";
export * from "./text-file.ts";
export * from "./find-program.ts";
export * from "./proxy-settings.ts";
export { parseYaml } from "./yaml.ts";
export type { ChannelEntry, PodcastEntry, SourceEntry, WordPressEntry } from "./publishing-schema.ts";
