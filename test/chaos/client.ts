import { createHash } from "node:crypto";
import { until } from "@onetake/testing/until";
import { download, Http } from "../support/http.ts";
import type { Supervisor } from "./supervisor.ts";

const CONNECTIONS = 8;
const TRY_AGAIN_MS = 100;

/** Works through `items` on a few connections. */
export async function inParallel<T>(items: Iterable<T>, work: (item: T) => Promise<unknown>) {
  const remaining = [...items].values();
  await Promise.all(
    Array.from({ length: CONNECTIONS }, async () => {
      for (const item of remaining) await work(item);
    }),
  );
}

/** A caller that repeats a request, at each API in turn, until one of them answers it. */
export class Client {
  constructor(
    private readonly apis: Supervisor[],
    private readonly key: string,
    private readonly signal: AbortSignal,
  ) {}

  request(method: string, path: string, body?: object, api = 0) {
    return this.insist(api, async (url) => {
      const reply = await new Http(url, this.key)
        .request(method, path, body, { "content-type": "application/json" })
        .catch(() => undefined);
      return reply?.status === 503 ? undefined : reply;
    });
  }

  /** Whether the file is served, and is the one that the receipt describes. */
  async isWhole(output: { url: string; sha256: string }) {
    const url = await this.insist(0, async (url) => url);
    const bytes = await download(new URL(output.url, url).href).catch(() => "");
    return createHash("sha256").update(bytes).digest("hex") === output.sha256;
  }

  private insist<T>(api: number, attempt: (url: string) => Promise<T>) {
    const tryNext = () => {
      const { url } = this.apis[api++ % this.apis.length];
      return url ? attempt(url) : undefined;
    };
    return until(this.signal, tryNext, TRY_AGAIN_MS);
  }
}
