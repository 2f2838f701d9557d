import type { AddressGuard } from "./address-guard.ts";
import { decompress } from "./decompress.ts";
import { exchange, type HttpResult } from "./exchange.ts";

interface DownloadRequest {
  url: URL;
  /** Epoch milliseconds by which the whole download ends, redirects included. */
  deadline: number;
  /** The cap on the body, both as it comes and once it is decompressed. */
  maxBytes: number;
  guard: AddressGuard;
  /** Headers that go to this origin alone. */
  credentials?: { origin: URL; headers: Record<string, string> };
}

const MAX_REDIRECTS = 5;
const REDIRECT_STATUSES = new Set([301, 302, 303, 307, 308]);

/** Fetches and decompresses a link, guarding each redirect. Like `exchange`, it never rejects. `url` is where the answer came from. */
export async function download({
  url,
  deadline,
  maxBytes,
  guard,
  credentials,
}: DownloadRequest): Promise<HttpResult & { url?: URL }> {
  for (let redirects = 0; ; redirects++) {
    const headers = credentials?.origin.origin === url.origin ? credentials.headers : undefined;
    const result = await exchange({ method: "GET", url, headers, deadline, maxBytes, guard });
    if (result.kind !== "answered") return result;
    if (!REDIRECT_STATUSES.has(result.status)) {
      const { fault, ...reply } = await decompress(result, maxBytes);
      return fault ? { kind: "unanswered", reason: fault } : { kind: "answered", ...reply, url };
    }

    const { location } = result.headers;
    if (redirects === MAX_REDIRECTS) {
      return { kind: "unanswered", reason: `redirected more than ${MAX_REDIRECTS} times` };
    }
    if (location === undefined || !URL.canParse(location, url.href)) {
      return { kind: "unanswered", reason: "redirected to no valid URL" };
    }
    url = new URL(location, url);
  }
}
