import { parseSettings } from "@onetake/input";
import { z } from "zod";
import type { Adapter, AdapterSetup, Starter, Vendor } from "../../adapter.ts";
import { bearer, type Reply, VendorApi, type VendorError } from "../../http/vendor-api.ts";
import { MINIMAX_FAILURE_KINDS } from "../../upstreams/minimax.ts";
import { images } from "./images.ts";
import { joinEvents } from "./speech-events.ts";
import { speech } from "./speech.ts";

const ADDRESSES = { international: "https://api.minimax.io", china: "https://api.minimaxi.com" };
const CHINA_HOST = /(^|\.)(minimaxi\.com|minimax\.cn)$/;

const Settings = z.strictObject({ region: z.enum(["international", "china"]).default("international") });
const Result = z.object({ base_resp: z.object({ status_code: z.int(), status_msg: z.string().nullish() }) });
const Traced = z.object({ trace_id: z.string().optional(), id: z.string().optional() });

function vendorError({ json }: Reply): VendorError | undefined {
  const result = Result.safeParse(json).data?.base_resp;
  if (!result || result.status_code === 0) return undefined;
  const { status_code: code, status_msg: message } = result;
  return { code, message, kind: MINIMAX_FAILURE_KINDS.get(String(code)) };
}

function traceId({ headers, json }: Reply): string | undefined {
  const body = Traced.safeParse(json).data;
  return headers["trace-id"] ?? body?.trace_id ?? body?.id;
}

function open({ baseUrl, apiKey, settings, at }: AdapterSetup): Adapter {
  const { region } = parseSettings(Settings, settings, at);
  const inChina = region === "china" || CHINA_HOST.test(new URL(baseUrl).hostname);
  const api = new VendorApi(baseUrl, {
    name: "MiniMax",
    headers: () => bearer(apiKey),
    vendorError,
    traceId,
    joinEvents,
  });
  return {
    tts: speech(api, { inChina }),
    image: images(api),
    ping: (deadline) => api.ping("/v1/get_voice", deadline, { body: { voice_type: "system" } }),
  };
}

const REGIONS = {
  international: { voices: ["en", "zh"], perMillionChars: 100, perImage: 0.0035 },
  china: { voices: ["china"], perMillionChars: 350, perImage: 0.025 },
} as const;

const STARTER_VOICES = {
  en: ["minimax_en", "English_expressive_narrator", "English narrator"],
  zh: ["minimax_zh", "Chinese (Mandarin)_News_Anchor", "Mandarin news anchor"],
  china: ["minimax_zh", "male-qn-qingse", "Mandarin, a young man"],
};

function starterFor(region: keyof typeof REGIONS): Starter {
  const { voices, perMillionChars, perImage } = REGIONS[region];
  const entries = voices
    .map((name) => STARTER_VOICES[name])
    .map(
      ([id, voice, description]) => `${id}:
  provider: minimax
  model: speech-2.8-hd
  voice: ${voice}
  description: ${description}
  pricePerMillionChars: ${perMillionChars} # The list price; check yours
  consent: stock voice`,
    );
  return {
    provider: `minimax:
  type: minimax
  apiKeyEnv: MINIMAX_API_KEY
  region: ${region} # A key works in one region only: international or china. Each has its own prices and voices
  # requestsPerMinute: 10 # MiniMax is reported to allow 10 for images and 60 for speech`,
    voices: entries.join("\n"),
    imageModels: `minimax_image:
  provider: minimax
  model: image-01
  pricePerImage: ${perImage} # The list price; check yours`,
  };
}

export const minimax: Vendor = {
  address: (settings, at) => ADDRESSES[parseSettings(Settings, settings, at).region],
  settings: Settings,
  open,
  starter: starterFor("international"),
  chinaStarter: starterFor("china"),
};
