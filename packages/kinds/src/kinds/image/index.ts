import { defaultImageModelFor, findImageModel } from "@onetake/catalogue";
import { inspectImage, typesetTitle } from "@onetake/media";
import { z } from "zod";
import { remakeEach } from "../../files.ts";
import type { Kind } from "../../kind.ts";
import { orderImage } from "../../mediums/image/orders.ts";
import { tool } from "./tool.ts";
import view from "./view.ts";

const Recipe = z.object({ title: z.string().optional() });

/** Pictures from one prompt, bought in one call. We set their title ourselves. */
export const image: Kind<"image", z.infer<typeof Recipe>> = {
  summary: "an image",
  medium: "image",
  recipe: Recipe,

  plan(request, { catalogue, policy, reuse }) {
    const defaultModel = defaultImageModelFor(catalogue, policy);
    const model = findImageModel(catalogue, request.model ?? defaultModel);
    const { title, width = model.defaultSize.width, height = model.defaultSize.height } = request;
    return {
      calls: reuse([orderImage(model, request)]),
      recipe: { title },
      alwaysAssemble: title !== undefined || undefined,
      filledIn: { model: model.id, width, height },
      defaults: { model: defaultModel, ...model.defaultSize },
    };
  },

  uses: ({ model }) => ({ imageModels: model ? [model] : [] }),

  assemble: async ({ title }, calls, place) => ({
    files: await remakeEach(calls, place, async (bytes) =>
      inspectImage(title ? await typesetTitle(bytes, title) : bytes),
    ),
  }),

  tool,
  view,
};
