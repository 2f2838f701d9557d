import type { FailureKind, SpeechOrder } from "@onetake/contracts";
import { parseSettings } from "@onetake/input";
import { z } from "zod";
import type { Adapter, AdapterSetup, Vendor } from "../../adapter.ts";
import { kindOfStatus } from "../../http/failure-kinds.ts";
import { AccountVoice, Nothing, VOICE_PLACEHOLDER } from "../../http/fields.ts";
import { fromLinkField, resultOf } from "../../http/results.ts";
import { bearer, json, type Reply, VendorApi, type VendorError } from "../../http/vendor-api.ts";

interface Route {
  path: string;
  options: z.ZodType;
  body: (order: SpeechOrder) => object;
  link: z.ZodType<string>;
}

/** The two descriptions of vbox disagree, so both are spoken. */
const ROUTES = {
  tts: {
    path: "/api/open/v1/tts",
    options: Nothing,
    body: ({ text, voice, format }) => ({ text, voice_id: voice, format }),
    link: z.object({ audio_url: z.string().min(1) }).transform((reply) => reply.audio_url),
  },
  "simple-generate": {
    path: "/api/open/v1/tts/simple-generate",
    options: z.strictObject({ emoVec: z.array(z.number()).min(1).optional() }),
    body: ({ text, voice, options }) => ({ ...options, text, voiceId: voice }),
    link: z.object({ data: z.object({ audio: z.string().min(1) }) }).transform((reply) => reply.data.audio),
  },
} satisfies Record<string, Route>;

const SUCCESS_STATUSES = [1, 200];
const FAILED_STATUS = 0;

const Settings = z.strictObject({ route: z.enum(["tts", "simple-generate"]).default("tts") });
const Result = z.object({ status: z.int(), error: z.string().nullish(), message: z.string().nullish() });
const Traced = z.object({ task_id: z.string() });

/** Inside a 200, `status` is 0 on one route and an HTTP status on the other. */
function kindOf(status: number): FailureKind | undefined {
  if (status === FAILED_STATUS) return "unavailable";
  // A bad key is a 401; a 403 is a key that is out of balance or switched off.
  if (status === 403) return "provider_quota";
  return status < 500 ? kindOfStatus(status) : undefined;
}

function vendorError({ status, json }: Reply): VendorError | undefined {
  const result = Result.safeParse(json).data;
  if (!result || SUCCESS_STATUSES.includes(result.status)) return undefined;
  const { error, message } = result;
  const kind = error === "voice_not_found" ? "provider_rejected" : kindOf(status < 300 ? result.status : status);
  return { code: error ?? result.status, message, kind };
}

function open({ baseUrl, apiKey, settings, at }: AdapterSetup): Adapter {
  const route: Route = ROUTES[parseSettings(Settings, settings, at).route];
  const headers = (): Record<string, string> => bearer(apiKey);
  const traceId = (reply: Reply): string | undefined => json(Traced)(reply)?.task_id;
  const api = new VendorApi(baseUrl, { name: "vbox", headers, vendorError, traceId });
  const Voice = z.object({
    voice: AccountVoice,
    model: z.never("is not taken by vbox; remove it").optional(),
    options: route.options,
  });
  return {
    tts: {
      rules(voice, at) {
        parseSettings(Voice, voice, at);
        return { maxChars: 2_000 };
      },
      ...api.purchase(json(route.link), {
        request: (order: SpeechOrder) => ({ path: route.path, body: route.body(order) }),
        outcome: ({ data, traceId }) => resultOf([fromLinkField(data)], { wanted: 1, traceId }),
      }),
    },
    ping: (deadline) => api.ping("/api/open/v1/me", deadline),
    downloadHeaders: headers,
  };
}

export const vbox: Vendor = {
  address: "required",
  timeoutSeconds: { tts: 30 },
  settings: Settings,
  open,
  starter: {
    provider: `vbox: # Fill in the commented line, and the voice below
  type: vbox
  # baseUrl: https://vbox.example # Your server
  apiKeyEnv: VBOX_API_KEY # An API key, not the web login's token
  route: tts # Or simple-generate, if that is the route that your server has`,
    voices: `vbox_voice:
  provider: vbox
  voice: ${VOICE_PLACEHOLDER}
  pricePerMillionChars: 100 # A guess to check: no price is published`,
  },
};
