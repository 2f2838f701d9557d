export { Access, CONSOLE_TENANT } from "./access.ts";
export { generateKey } from "./api-keys.ts";
export { blockingSwitch, type SwitchName, type TenantControls } from "./controls.ts";
export { ProviderTokens } from "./provider-tokens.ts";
export { SESSION_MS } from "./sessions.ts";
