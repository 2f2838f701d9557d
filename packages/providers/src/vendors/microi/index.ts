import { HttpUrl, type ImageOrder, LIMITS } from "@onetake/contracts";
import { parseSettings } from "@onetake/input";
import { z } from "zod";
import type { Adapter, AdapterSetup, Outcome, Vendor } from "../../adapter.ts";
import { aspectRatioOf } from "../../aspect-ratio.ts";
import { failure } from "../../http/failure-kinds.ts";
import { dataUrlOf, fileNameOf } from "../../http/references.ts";
import { bearer, json, type Reply, VendorApi, type VendorError } from "../../http/vendor-api.ts";
import { RotatingToken } from "../../rotating-token.ts";
import { IMAGE_01_RULES } from "../../upstreams/minimax.ts";
import { CODES, Envelope, evidenceOf, finished, pollAsAsked, unfinished } from "./task.ts";

const NOT_AUTHENTICATED = [1001, 1002];
/** A well-formed ID that names nothing. */
const NO_TASK = "0".repeat(32);

const HeaderValue = z.string().regex(/^[!-~]+$/, "must be ASCII, without spaces");
const Settings = z.strictObject({
  osClient: HeaderValue,
  deviceId: HeaderValue.default("onetake"),
  fileServer: HttpUrl.optional(),
});
const Model = z.object({
  model: z.string().regex(/^[A-Za-z\d][\w.:/-]{0,119}$/, "must be up to 120 letters, digits and . _ : / -"),
  options: z.strictObject({ AiModelId: z.string().min(1).optional() }),
});

function vendorError({ json }: Reply): VendorError | undefined {
  const envelope = Envelope.omit({ Data: true }).safeParse(json).data;
  if (!envelope || !NOT_AUTHENTICATED.includes(envelope.Code)) return undefined;
  return { code: envelope.Code, message: envelope.Msg, kind: "provider_auth" };
}

/** Microi counts UTF-16 units, after making each run of white space one space. */
function promptObjection(prompt: string): string | undefined {
  const excess = prompt.replace(/[\s\p{Cc}]+/gu, " ").trim().length - IMAGE_01_RULES.maxPromptChars;
  if (excess > 0)
    return `is too long for Microi, which counts emoji and rare characters twice; shorten it by ${excess}`;
}

/** A failed task replays as failed, so even that is accepted: only a task that ends lets a new ID be used. */
function submitted(envelope: Envelope): Outcome {
  const { Code, Data: task } = envelope;
  const evidence = evidenceOf(envelope);
  // The task that a conflict names was made from other parameters.
  const isRefusal = task ? ["Conflict", "UnsupportedRuntime"].includes(task.Status ?? "") : Code === CODES.other;
  if (isRefusal) return failure("Microi", "provider_rejected", evidence);
  if (task?.TaskId && task.Status !== "Unavailable") return pollAsAsked(task.TaskId, envelope);
  return failure("Microi", "unknown", evidence);
}

function open({ baseUrl, apiKey, settings, at }: AdapterSetup): Adapter {
  const { osClient, deviceId, fileServer } = parseSettings(Settings, settings, at);
  const token = new RotatingToken(apiKey);
  const api = new VendorApi(baseUrl, {
    name: "Microi",
    headers: () => ({ ...bearer(token.current), osclient: osClient, did: deviceId }),
    vendorError,
    // Any reply may bring the token's successor.
    onReply: ({ headers }) => token.adopt(headers.authorization?.replace(/^Bearer\s*/i, "")),
  });
  const read = json(Envelope);

  return {
    deduplicates: true,
    token,
    image: {
      rules(model, at) {
        parseSettings(Model, model, at);
        return { ...IMAGE_01_RULES, maxReferences: 4, objection: promptObjection };
      },
      ...api.purchase(read, {
        request({ model, prompt, width, height, count, seed, options }: ImageOrder, { idempotencyKey, references }) {
          const size = { Width: width, Height: height, AspectRatio: aspectRatioOf(width, height) };
          const picture = { Model: model, Prompt: prompt, ...size, Count: count, Seed: seed };
          const edit = references && {
            Operation: "image-to-image",
            ReferenceImages: references.map((each, at) => ({
              FileName: fileNameOf(each, at),
              DataUrl: dataUrlOf(each),
            })),
          };
          return {
            path: "/api/Ai/GenerateMiniMaxImage",
            body: { ...options, ...picture, ...edit, RequestId: idempotencyKey },
          };
        },
        outcome: ({ data }, wanted) => finished(data, wanted, fileServer) ?? submitted(data),
      }),
    },
    ping: (deadline) => api.ping(`/api/Ai/GetMiniMaxImageTask?taskId=${NO_TASK}`, deadline),
    async poll(taskId, deadline, wanted = LIMITS.imagesPerJob) {
      const query = `?taskId=${encodeURIComponent(taskId)}`;
      let reply = await api.look(`/api/Ai/GetMiniMaxImageTask${query}`, deadline, read);
      if (reply.kind === "answered" && reply.data.Code === CODES.other && reply.data.Data?.CanRecoverResult) {
        // This only fetches again what Microi has already bought.
        reply = await api.look(`/api/Ai/RecoverMiniMaxImageTask${query}`, deadline, read, "POST");
      }
      return reply.kind === "answered"
        ? (finished(reply.data, wanted, fileServer) ?? unfinished(taskId, reply.data))
        : reply;
    },
  };
}

export const microi: Vendor = {
  address: "required",
  settings: Settings,
  open,
  starter: {
    provider: `microi: # Fill in the two commented lines
  type: microi
  # baseUrl: https://microi.example # Your server
  # osClient: your-tenant
  apiKeyEnv: MICROI_TOKEN # A login token. Keep to one user: Microi deduplicates for each user apart`,
    imageModels: `microi_image:
  provider: microi
  model: image-01
  pricePerImage: 0.0035 # A guess to check: this is MiniMax's own price`,
  },
};
