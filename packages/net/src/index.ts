export { AddressGuard } from "./address-guard.ts";
export { isAllowEntry } from "./allow-list.ts";
export { decompress, isCompressed } from "./decompress.ts";
export { type ProxySettings, useProxy } from "./dispatchers.ts";
export { download } from "./download.ts";
export { exchange, type HttpReply, type HttpRequest, type HttpResult, type LateListening } from "./exchange.ts";
export { type Reservation, reserve } from "./reservation.ts";
export { retryAfterMs } from "./retry-after.ts";
