/** The part of OpenAI's API that apps use for speech and pictures. */
import {
  type KeyPolicy,
  OPENAI_NAMES,
  OpenAiError,
  OpenAiEdit,
  OpenAiImage,
  OpenAiImages,
  OpenAiJsonEdit,
  OpenAiModels,
  OpenAiNames,
  OpenAiSpeech,
} from "@onetake/contracts";
import { z } from "zod";
import { presentedKey } from "../../http/authenticate.ts";
import { requireAccess, route, type RouteRequest } from "../../http/route.ts";
import { edit } from "./edits.ts";
import { draw } from "./images.ts";
import { imageModelsFor, namesOf, voicesFor } from "./names.ts";
import { speak } from "./speech.ts";

export const OPENAI_PATH = "/openai/v1";

const front = { tag: "OpenAI-compatible", refusal: OpenAiError };

const OPENAI_VOICES = [...OPENAI_NAMES.femaleVoices, ...OPENAI_NAMES.maleVoices].sort();

/** Undefined if the request may see only OpenAI's own names. Open WebUI asks with no key. */
async function policyOf({ context, request, response }: RouteRequest<undefined>): Promise<KeyPolicy | undefined> {
  if (!presentedKey(request)) return context.hasOpenLists ? {} : undefined;
  const principal = await requireAccess(context, "either", request, response);
  return principal === "admin" ? {} : principal;
}

export const openAiRoutes = [
  route({
    ...front,
    id: "openai_speech",
    method: "post",
    path: `${OPENAI_PATH}/audio/speech`,
    summary: "Make speech, and stream it. An `Idempotency-Key` header is the job's requestId",
    access: "caller",
    body: OpenAiSpeech,
    responses: { 200: ["The audio. The job's ID is in `x-request-id`"] },
    handle: speak,
  }),
  route({
    ...front,
    id: "openai_images",
    method: "post",
    path: `${OPENAI_PATH}/images/generations`,
    summary: "Make pictures. An `Idempotency-Key` header is the job's requestId",
    access: "caller",
    body: OpenAiImage,
    responses: { 200: ["The pictures. The job's ID is in `x-request-id`", OpenAiImages] },
    handle: draw,
  }),
  route({
    ...front,
    id: "openai_edits",
    method: "post",
    path: `${OPENAI_PATH}/images/edits`,
    summary:
      "Make pictures from a form's `image` files, or from `images` in JSON. Its other fields are those of generations",
    access: "caller",
    rawBody: { "multipart/form-data": { schema: OpenAiEdit }, "application/json": { schema: OpenAiJsonEdit } },
    responses: { 200: ["The pictures. The job's ID is in `x-request-id`", OpenAiImages] },
    handle: edit,
  }),
  route({
    ...front,
    id: "openai_models",
    method: "get",
    path: `${OPENAI_PATH}/models`,
    summary: "List the models' names",
    access: "caller",
    responses: { 200: ["Those that this key may use", OpenAiModels] },
    handle({ context: { catalogue }, principal }): OpenAiModels {
      const speech = voicesFor(catalogue, principal).length > 0 ? OPENAI_NAMES.speechModels : [];
      const names = new Set([...speech, ...namesOf(imageModelsFor(catalogue, principal), OPENAI_NAMES.imageModels)]);
      return {
        object: "list",
        data: [...names].map((id) => ({ id, object: "model", created: 0, owned_by: "onetake" })),
      };
    },
  }),
  route({
    ...front,
    id: "openai_voices",
    method: "get",
    path: `${OPENAI_PATH}/audio/voices`,
    summary: "List the voices' names, as Open WebUI asks for them",
    access: "anyone",
    responses: {
      200: ["Without a key, only OpenAI's names, unless ONETAKE_OPEN_LISTS is set", z.object({ voices: OpenAiNames })],
    },
    async handle(http) {
      const policy = await policyOf(http);
      const names = policy ? namesOf(voicesFor(http.context.catalogue, policy), OPENAI_VOICES) : OPENAI_VOICES;
      return { voices: names.map((id) => ({ id, name: id })) };
    },
  }),
  route({
    ...front,
    id: "openai_speech_models",
    method: "get",
    path: `${OPENAI_PATH}/audio/models`,
    summary: "List names for the speech route's `model`, as Open WebUI asks for them",
    access: "anyone",
    responses: {
      200: ["OpenAI's names. Any name works, since the voice decides the model", z.object({ models: OpenAiNames })],
    },
    handle: () => ({ models: OPENAI_NAMES.speechModels.map((id) => ({ id, name: id })) }),
  }),
];
