import { type ImageOrder, LIMITS } from "@onetake/contracts";
import { parseSettings } from "@onetake/input";
import { z } from "zod";
import type { Adapter, AdapterSetup, Vendor } from "../../adapter.ts";
import { SetByRequest } from "../../http/fields.ts";
import { dataUrlOf, referenceInput, statedReferences } from "../../http/references.ts";
import { json, VendorApi } from "../../http/vendor-api.ts";
import { poll, pollRequest, resultError, taskIdOf, vendorError } from "./queue.ts";
import { shapeOf, sizesOf } from "./shapes.ts";

const Model = z.object({
  model: z.string().regex(/^\w[\w.-]*(\/\w[\w.-]*)+$/, "must look like fal-ai/flux/dev"),
  options: z.looseObject({
    prompt: SetByRequest,
    image_size: SetByRequest,
    num_images: SetByRequest,
    seed: SetByRequest,
  }),
});

/** Nothing else is asked of the reply, so that no surprise in it can lose the ID. */
const Submitted = z.object({ request_id: z.string().min(1) });

/** A well-formed request that does not exist. */
const NO_REQUEST = "/fal-ai/flux/requests/00000000-0000-0000-0000-000000000000/status";

function open({ baseUrl, apiKey }: AdapterSetup): Adapter {
  const headers = (): Record<string, string> => (apiKey ? { authorization: `Key ${apiKey}` } : {});
  const api = new VendorApi(baseUrl, { name: "fal", headers, vendorError });
  const results = new VendorApi(baseUrl, { name: "fal", headers, vendorError: resultError });
  return {
    image: {
      rules(entry, at) {
        parseSettings(Model, entry, at);
        return {
          maxPromptChars: 10_000,
          sizes: sizesOf(entry),
          maxCount: LIMITS.imagesPerJob,
          maxSeed: 2 ** 32 - 1,
          ...statedReferences(entry),
        };
      },
      ...api.purchase(json(Submitted), {
        request(order: ImageOrder, { references = [] }) {
          const { model, prompt, count, seed, options, referenceFields } = order;
          const pictures = referenceInput(referenceFields, references.map(dataUrlOf));
          return {
            path: `/${model}`,
            body: { ...options, prompt, ...shapeOf(order), num_images: count, seed, ...pictures },
          };
        },
        outcome: ({ data }, _wanted, order) => pollRequest(taskIdOf(order?.model ?? "", data.request_id)),
      }),
    },
    poll: (...task) => poll({ api, results }, ...task),
    async ping(deadline) {
      const failure = await api.ping(NO_REQUEST, deadline);
      return failure?.httpStatus === 404 ? undefined : failure;
    },
  };
}

export const fal: Vendor = {
  address: () => "https://queue.fal.run",
  open,
  starter: {
    provider: `fal:
  type: fal
  apiKeyEnv: FAL_KEY`,
    imageModels: `fal_flux:
  provider: fal
  model: fal-ai/flux/dev
  pricePerImage: 0.025 # A guess to check on the model's page. Many models bill by the megapixel
  sizes: { min: 256, max: 1536, multipleOf: 16, maxPixels: 1048576 }
  # references: { field: image_urls, max: 4 } # For a model that edits, such as fal-ai/flux-2/edit`,
  },
};
