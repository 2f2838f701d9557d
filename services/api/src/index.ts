export { createApp } from "./app.ts";
export type { ApiParts } from "./context/parts.ts";
