import { type ImageOrder, LIMITS } from "@onetake/contracts";
import { z } from "zod";
import type { Adapter, AdapterSetup, Generation, Vendor } from "../../adapter.ts";
import { blobOf, fileNameOf, referenceInput } from "../../http/references.ts";
import { bearer, json, type Reply, VendorApi, type VendorError } from "../../http/vendor-api.ts";
import { history } from "./history.ts";
import { inputOf, rulesOf } from "./model-input.ts";
import { hasFailed, pollPrediction, Prediction, progressOf } from "./prediction.ts";

/** Nothing else is asked of the reply, so that no surprise in it can lose the ID. */
const Created = z.object({ id: z.string().min(1) });
const Uploaded = z.object({ urls: z.object({ get: z.url() }) });
const Model = z.object({ visibility: z.string() });
const ErrorBody = z.object({ detail: z.string(), retry_after: z.number().min(0).optional().catch(undefined) });

function vendorError({ status, json }: Reply): VendorError | undefined {
  const error = ErrorBody.safeParse(json).data;
  if (!error || status < 300) return undefined;
  return { message: error.detail.trim(), waitMs: error.retry_after && Math.ceil(error.retry_after * 1_000) };
}

function open({ baseUrl, apiKey }: AdapterSetup): Adapter {
  const headers = (): Record<string, string> => bearer(apiKey);
  const api = new VendorApi(baseUrl, { name: "Replicate", headers, vendorError });
  /** `urls` are where the order's references have been uploaded to. */
  const predict = (urls: string[]): Generation<ImageOrder> =>
    api.purchase(json(Created), {
      // Without `Prefer: wait`, which would lengthen the time in which the ID can be lost.
      request(order: ImageOrder) {
        const version = order.model?.includes(":") ? order.model : undefined;
        const path = version ? "/predictions" : `/models/${order.model}/predictions`;
        return {
          path,
          body: { version, input: { ...inputOf(order), ...referenceInput(order.referenceFields, urls) } },
        };
      },
      outcome: ({ data }) => pollPrediction(data.id),
    });

  return {
    image: {
      rules: rulesOf,
      read: predict([]).read,
      async send(order, attempt) {
        // Replicate takes only small pictures inside a request, and an upload is free.
        const urls: string[] = [];
        for (const [at, picture] of (attempt.references ?? []).entries()) {
          const body = new FormData();
          body.append("content", blobOf(picture), fileNameOf(picture, at));
          const upload = await api.askFree("/files", attempt.deadline, json(Uploaded), body);
          if (upload.kind !== "answered") return upload;
          urls.push(upload.data.urls.get);
        }
        return predict(urls).send(order, attempt);
      },
    },
    async poll(taskId, deadline, wanted = LIMITS.imagesPerJob) {
      const path = `/predictions/${encodeURIComponent(taskId)}`;
      const reply = await api.look(path, deadline, json(Prediction));
      if (reply.kind !== "answered") return reply;
      const { model } = reply.data;
      if (!hasFailed(reply.data) || !model) return progressOf(reply.data, wanted, false);
      const about = await api.look(`/models/${model}`, deadline, json(Model));
      return about.kind === "answered" ? progressOf(reply.data, wanted, about.data.visibility === "public") : about;
    },
    history: history(api),
    ping: (deadline) => api.ping("/predictions", deadline),
    downloadHeaders: headers,
  };
}

export const replicate: Vendor = {
  address: () => "https://api.replicate.com/v1",
  open,
  starter: {
    provider: `replicate:
  type: replicate
  apiKeyEnv: REPLICATE_API_TOKEN
  # requestsPerMinute: 6 # The limit of an account with no payment method`,
    imageModels: `flux_schnell:
  provider: replicate
  model: black-forest-labs/flux-schnell
  pricePerImage: 0.003 # A guess to check on the model's page
  options: { output_format: png, go_fast: false } # The model's own input. With go_fast, a seed does not repeat`,
  },
};
