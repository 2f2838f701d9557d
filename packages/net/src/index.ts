export { AddressGuard } from "./address-guard.ts";
export { isAllowEntry } from "./allow-list.ts";
export { download } from "./download.ts";
export { exchange, type HttpRequest, type HttpResult } from "./exchange.ts";
export { retryAfterMs } from "./retry-after.ts";
