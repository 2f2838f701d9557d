export * from "./consumer.ts";
export * from "./names.ts";
export * from "./queues.ts";
