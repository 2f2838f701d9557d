export * from "./code-fence.ts";
export * from "./setup-error.ts";
export * from "./text-file.ts";
export * from "./yaml.ts";
