/** Onetake and the baseline, each set up to call one simulated account, behind one shape. */
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { laneQueue } from "@onetake/queue";
import { stringify } from "yaml";
import { BASELINE_KEY, BASELINE_QUEUE, buildBaseline } from "../baseline/index.ts";
import type { Account } from "../simulator/index.ts";
import { ADMIN_KEY, newCaller } from "./http.ts";
import { ONETAKE } from "./processes.ts";

export interface Installed {
  api: string[];
  worker: string[];
  env: Record<string, string>;
  /** The BullMQ queue whose jobs call the provider. */
  queue: string;
  newKey(apiUrl: string): Promise<string>;
  /** The path and fields of a request for `text`. */
  request(text: string): { path: string; fields: object };
}

export interface Limits {
  concurrency: number;
  timeoutSeconds: number;
  /** The baseline has no such settings. */
  lateReplySeconds?: number;
  requestsPerMinute?: number;
}

export type Install = (site: {
  account: Account;
  limits: Limits;
  redisUrl: string;
  folder: string;
}) => Promise<Installed>;

const speech = (voiceId: string) => (text: string) => ({ path: "/v1/jobs/speech", fields: { text, voiceId } });
const image = (prompt: string) => ({
  path: "/v1/jobs/image",
  fields: { prompt, model: "poster", width: 512, height: 512 },
});

export const installBaseline: Install = async ({ account: { provider, variables, voice }, limits, redisUrl }) => {
  const programs = await buildBaseline({
    redisUrl,
    provider: { baseUrl: provider.baseUrl, key: variables[provider.apiKeyEnv], model: voice.model, ...limits },
  });
  return { ...programs, queue: BASELINE_QUEUE, newKey: async () => BASELINE_KEY, request: speech(voice.voice) };
};

export const installBare: Install = async (site) => {
  const baseline = await installBaseline(site);
  return { ...baseline, api: [baseline.bare, "api"], worker: [baseline.bare, "worker"] };
};

export const installOnetake =
  (medium: "tts" | "image", settings = {}): Install =>
  async ({ account, limits, redisUrl, folder }) => {
    const offer =
      medium === "tts"
        ? { voices: { narrator: { ...account.voice, provider: "studio" } } }
        : { imageModels: { poster: { ...account.imageModel, provider: "studio" } } };
    const providers = { studio: { ...account.provider, ...limits } };
    await writeFile(join(folder, "onetake.yaml"), stringify({ providers, ...offer, ...settings }));
    return {
      api: [ONETAKE, "api"],
      worker: [ONETAKE, "worker"],
      env: {
        ...account.variables,
        PORT: "0",
        REDIS_URL: redisUrl,
        ONETAKE_ADMIN_KEY: ADMIN_KEY,
        ONETAKE_WEBHOOK_ALLOW: "127.0.0.1",
      },
      queue: laneQueue({ provider: "studio", medium }),
      newKey: async (apiUrl) => (await newCaller(apiUrl)).key!,
      request: medium === "tts" ? speech("narrator") : image,
    };
  };
