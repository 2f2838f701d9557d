/** A server that the catalogue describes: one request for a call, and one reply. */
import type { Medium, Order } from "@onetake/contracts";
import { parseSettings, SetupError } from "@onetake/input";
import type { Adapter, AdapterSetup, Generation, Vendor } from "../../adapter.ts";
import { VendorApi } from "../../http/vendor-api.ts";
import { embeddedIn, fillHeaders, fillText, placeholdersIn } from "../../templates/placeholders.ts";
import {
  checkHeaders,
  checkTemplate,
  describedModel,
  describedVoice,
  type Description,
  knownPlaceholders,
  type Limits,
  requireWords,
} from "../../templates/rules.ts";
import { keyAlone, valuesOf } from "../../templates/values.ts";
import { errorOf, filesIn, outcomeOf } from "./replies.ts";
import { bodyOf, checkRequest, pathOf, xmlObjection } from "./requests.ts";
import { type Request, Settings } from "./settings.ts";
import { HTTP_STARTER, OTHER_STARTERS } from "./starters.ts";

function open(setup: AdapterSetup): Adapter {
  const { baseUrl, apiKey, at } = setup;
  const { headers, health, errors, speech, image } = parseSettings(Settings, setup.settings, at);
  if (!speech && !image) throw new SetupError(`${at} needs speech or image, which describes the request.`);
  checkHeaders(headers, setup, `${at}.headers`);
  checkTemplate(health, knownPlaceholders(setup, [], ["apiKey"]), `${at}.health`);
  if (setup.apiKeyEnv && !placeholdersIn([headers, speech, image]).includes("apiKey"))
    throw new SetupError(
      `${at} would never send its key. Add it, as in headers: { Authorization: "Bearer {{apiKey}}" }.`,
    );
  const plainHeaders = (): Record<string, string> => fillHeaders(headers, keyAlone(apiKey));
  const api = new VendorApi(baseUrl, {
    name: "The server",
    headers: plainHeaders,
    vendorError: (reply) => errorOf(errors, reply),
    traceId: (reply) => reply.headers["x-request-id"],
  });

  function describe(medium: Medium, given: Request & Limits, at: string): Description {
    const { maxChars, refuse, billing, ...request } = given;
    checkHeaders(request.headers, setup, `${at}.headers`);
    checkTemplate(request, knownPlaceholders(setup, [medium], setup.optionNames[medium]), at);
    requireWords(request, medium, at);
    checkRequest(request, at);
    const needed = embeddedIn([request.path.split("?")[0], request.json, request.form, request.xml]);
    return {
      request,
      headers: [headers, request.headers],
      needed,
      maxChars,
      refuse,
      billing,
      objection: request.xml ? xmlObjection : undefined,
    };
  }

  /** A reply is read by today's `result`, so that one which was kept can be read once that is mended. */
  const generationOf = ({ result = {} }: Request, isOneFile = false): Generation<Order> =>
    api.purchase((reply) => filesIn(result, reply, isOneFile), {
      request(order, attempt) {
        const request = attempt.template?.request as Request;
        const values = valuesOf(order, attempt, apiKey);
        const filled = { ...fillHeaders(headers, values), ...fillHeaders(request.headers, values) };
        const body = bodyOf(request, values, filled["content-type"]);
        return { method: request.method, path: pathOf(request, values), headers: filled, body };
      },
      outcome: ({ data, traceId }, wanted) => outcomeOf(result, data, { wanted, traceId }),
    });

  const ofSpeech = speech && describe("tts", speech, `${at}.speech`);
  const ofImage = image && describe("image", image, `${at}.image`);
  return {
    tts: ofSpeech && {
      rules: (voice, at) => describedVoice(setup, voice, at, ofSpeech),
      readLive: (speech.result?.base64 ?? speech.result?.url) ? undefined : (body) => body,
      bareSampleRate: speech.result?.pcm,
      ...generationOf(speech, true),
    },
    image: ofImage && { rules: (model, at) => describedModel(setup, model, at, ofImage), ...generationOf(image) },
    ping:
      health === undefined
        ? undefined
        : (deadline) =>
            api.ping(fillText(health, keyAlone(apiKey), encodeURIComponent), deadline, { takesAnyBody: true }),
    downloadHeaders: plainHeaders,
  };
}

export const http: Vendor = {
  address: "required",
  needsKey: () => false,
  settings: Settings,
  templates: "always",
  open,
  starter: HTTP_STARTER,
  otherStarters: OTHER_STARTERS,
};
