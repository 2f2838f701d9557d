/**
 * The usual Express + BullMQ speech service, which the chaos run sets beside Onetake: `jobId` is the request ID, and a failed
 * attempt is retried. It takes Onetake's speech request and gives the core of its receipt, with a relative file URL.
 */
import { join } from "node:path";
import { build } from "esbuild";

export const BASELINE_KEY = "baseline-key";
export { SPEECH_QUEUE as BASELINE_QUEUE } from "./shared.ts";

interface Settings {
  redisUrl: string;
  /** An OpenAI-style provider. `concurrency` holds across all workers. */
  provider: { baseUrl: string; key: string; model: string; concurrency: number; timeoutSeconds: number };
}

/** The two programs, for `startProcess`. They keep files in the working folder, and say "ready" as Onetake does. */
export async function buildBaseline({ redisUrl, provider }: Settings) {
  const outdir = join(import.meta.dirname, "dist");
  await build({
    entryPoints: ["api.ts", "worker.ts", "bare.ts"].map((name) => join(import.meta.dirname, name)),
    outdir,
    bundle: true,
    packages: "external",
    platform: "node",
    format: "esm",
  });
  return {
    api: [join(outdir, "api.js")],
    worker: [join(outdir, "worker.js")],
    bare: join(outdir, "bare.js"),
    env: {
      PORT: "0",
      REDIS_URL: redisUrl,
      API_KEY: BASELINE_KEY,
      SECRET: "baseline-secret",
      PROVIDER_URL: provider.baseUrl,
      PROVIDER_KEY: provider.key,
      PROVIDER_MODEL: provider.model,
      CONCURRENCY: String(provider.concurrency),
      TIMEOUT_SECONDS: String(provider.timeoutSeconds),
    },
  };
}
