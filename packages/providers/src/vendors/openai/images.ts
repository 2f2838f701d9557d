import { type ImageOrder, LIMITS } from "@onetake/contracts";
import { parseSettings } from "@onetake/input";
import { z } from "zod";
import type { Adapter, AdapterSetup } from "../../adapter.ts";
import { OptionalText } from "../../http/fields.ts";
import { blobOf, fileNameOf } from "../../http/references.ts";
import { fromBase64Field, fromLinkField, resultOf } from "../../http/results.ts";
import { json, type VendorApi } from "../../http/vendor-api.ts";
import { placeholdersIn, textOf } from "../../templates/placeholders.ts";
import { describedModel } from "../../templates/rules.ts";
import type { Extras } from "./extras.ts";

export const Server = z.enum(["openai", "localai", "stable-diffusion.cpp", "other"]);
type Server = z.output<typeof Server>;

const OPENAI_SIZES = { max: 3_840, multipleOf: 16, maxRatio: 3, minPixels: 655_360, maxPixels: 8_294_400 };
const LOOSE_SIZES = { min: 64, max: 4_096 };

/** What a server would obey in a prompt, and not draw. An unnamed server might be any of them. */
const COMMANDS = [
  { server: "localai", pattern: /\|/, objection: 'has "|", where LocalAI starts a negative prompt; remove it' },
  {
    server: "stable-diffusion.cpp",
    pattern: /<sd_cpp_extra_args>/i,
    objection: "has <sd_cpp_extra_args>, which stable-diffusion.cpp takes as settings; remove it",
  },
];

const Options = z.strictObject({
  quality: z.enum(["auto", "low", "medium", "high", "xhigh", "max"]).optional(),
  complexity: z.enum(["low", "medium", "high"]).optional(),
  background: z.enum(["auto", "opaque", "transparent"]).optional(),
  moderation: z.enum(["auto", "low"]).optional(),
  output_format: z.enum(["png", "jpeg", "webp"]).optional(),
  output_compression: z.int().min(0).max(100).optional(),
});
const CoherentOptions = Options.refine(
  ({ background, output_format }) => background !== "transparent" || output_format !== "jpeg",
  { path: ["background"], error: "cannot be transparent in a jpeg; use png or webp" },
);

const Image = z
  .object({ b64_json: OptionalText, url: OptionalText })
  .transform(({ b64_json, url }) => (b64_json ? [fromBase64Field(b64_json)] : url ? [fromLinkField(url)] : []))
  .catch([]);
const Images = z
  .object({ data: z.array(Image) })
  .transform(({ data }) => data.flat())
  .refine((entries) => entries.length > 0);

function editForm(fields: Record<string, unknown>, references: Buffer[]): FormData {
  const form = new FormData();
  for (const [name, value] of Object.entries(fields)) if (value !== undefined) form.append(name, textOf(value));
  for (const [at, picture] of references.entries())
    form.append(references.length > 1 ? "image[]" : "image", blobOf(picture), fileNameOf(picture, at));
  return form;
}

export function images(api: VendorApi, setup: AdapterSetup, extras: Extras, server?: Server): Adapter["image"] {
  const commands = COMMANDS.filter((command) => server === undefined || command.server === server);
  return {
    rules(model, at) {
      const { plain, described } = extras.check("image", model, at);
      parseSettings(CoherentOptions, plain.options, `${at}.options`);
      const extra =
        model.extraBody && describedModel(setup, described, at, { request: model.extraBody, headers: extras.headers });
      return {
        template: extra?.template,
        maxSeed: extra?.maxSeed,
        maxPromptChars: 32_000,
        sizes: server === "openai" ? OPENAI_SIZES : LOOSE_SIZES,
        maxCount: LIMITS.imagesPerJob,
        maxReferences: extra?.maxReferences ?? 16,
        objection: (prompt) => commands.find(({ pattern }) => pattern.test(prompt))?.objection,
      };
    },
    ...api.purchase(json(Images), {
      request(order: ImageOrder, attempt) {
        const { model, prompt, width, height, count } = order;
        const { references, template } = attempt;
        // OpenAI refuses the field, and LocalAI answers with links without it.
        const response_format = server === "openai" ? undefined : "b64_json";
        const own = { model, prompt, n: count, size: `${width}x${height}`, response_format };
        const { headers, body } = extras.add(order, attempt, own);
        const holdsReference = placeholdersIn(template?.request).some((name) => /^reference(DataUrl)?$/.test(name));
        return references && !holdsReference
          ? { path: "/images/edits", headers, body: editForm(body, references) }
          : { path: "/images/generations", headers, body };
      },
      outcome: ({ data, traceId }, wanted) => resultOf(data, { wanted, traceId }),
    }),
  };
}
