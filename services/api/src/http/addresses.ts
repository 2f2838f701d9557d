import type { ApiContext } from "../context/index.ts";
import type { Request } from "./messages.ts";

/** The path under which a proxy publishes us, or the empty string. */
export const basePathOf = ({ publicUrl }: ApiContext): string =>
  publicUrl ? new URL(publicUrl).pathname.replace(/\/$/, "") : "";

/** A caller who lies about the host misleads only themselves: it goes into their own links and nowhere else. */
export const baseUrlOf = ({ publicUrl }: ApiContext, request: Request): string =>
  publicUrl ?? `http://${request.headers.host ?? "localhost"}`;

/** Browsers name the page behind a request in `Origin`. Other clients send none. */
export function isForeignOrigin({ publicUrl }: ApiContext, { headers: { origin, host } }: Request): boolean {
  if (origin === undefined) return false;
  if (!URL.canParse(origin)) return true;
  return new URL(origin).host !== host && (!publicUrl || origin !== new URL(publicUrl).origin);
}
