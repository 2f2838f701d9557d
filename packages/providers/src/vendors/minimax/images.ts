import type { ImageOrder } from "@onetake/contracts";
import { parseSettings } from "@onetake/input";
import { z } from "zod";
import type { Adapter } from "../../adapter.ts";
import { failure } from "../../http/failure-kinds.ts";
import { Count, OptionalText } from "../../http/fields.ts";
import { dataUrlOf } from "../../http/references.ts";
import { fromBase64Field, fromLinkField, resultOf } from "../../http/results.ts";
import { json, type VendorApi } from "../../http/vendor-api.ts";
import { IMAGE_01_RULES } from "../../upstreams/minimax.ts";

/** This model takes a ratio in place of a width and a height. */
const LIVE_MODEL = "image-01-live";
const LIVE_RATIOS: Record<string, string> = {
  "1024x1024": "1:1",
  "1280x720": "16:9",
  "1152x864": "4:3",
  "1248x832": "3:2",
  "832x1248": "2:3",
  "864x1152": "3:4",
  "720x1280": "9:16",
};

const Options = z.strictObject({ prompt_optimizer: z.boolean().optional(), aigc_watermark: z.boolean().optional() });

const Texts = z
  .array(OptionalText)
  .transform((texts) => texts.filter((text) => text !== undefined))
  .catch([]);
const Images = z.object({
  data: z.object({ image_base64: Texts, image_urls: Texts }).nullish(),
  metadata: z.object({ failed_count: Count }).nullish(),
});

export function images(api: VendorApi): Adapter["image"] {
  return {
    rules({ model, options }, at) {
      parseSettings(Options, options, `${at}.options`);
      const sizes = model === LIVE_MODEL ? { only: Object.keys(LIVE_RATIOS) } : IMAGE_01_RULES.sizes;
      return { ...IMAGE_01_RULES, sizes, maxReferences: 1 };
    },
    ...api.purchase(json(Images), {
      request({ model, prompt, width, height, count, seed, options }: ImageOrder, { references }) {
        const size = model === LIVE_MODEL ? { aspect_ratio: LIVE_RATIOS[`${width}x${height}`] } : { width, height };
        const subject_reference = references?.map((picture) => ({ type: "character", image_file: dataUrlOf(picture) }));
        const body = {
          ...options,
          model,
          prompt,
          ...size,
          n: count,
          seed,
          subject_reference,
          response_format: "base64",
        };
        return { path: "/v1/image_generation", body };
      },
      outcome({ data, traceId }, wanted) {
        const { image_base64 = [], image_urls = [] } = data.data ?? {};
        const entries = image_base64.length > 0 ? image_base64.map(fromBase64Field) : image_urls.map(fromLinkField);
        if (entries.length > 0) return resultOf(entries, { wanted, traceId });
        return data.metadata?.failed_count
          ? { ...failure("MiniMax", "content_refused", "Its content check withheld every image."), traceId }
          : { ...failure("MiniMax", "unknown", "It reported success and gave no image."), traceId };
      },
    }),
  };
}
