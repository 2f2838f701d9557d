import { factsOf, formatCount, Problem } from "@onetake/contracts";
import { finishPicture, inspectImage, TooManyBytesError } from "@onetake/media";
import { remakeEach } from "../../files.ts";
import type { Kind } from "../../kind.ts";
import { labellingOf } from "../../mediums/image/labelling.ts";
import { ImageRecipe, planImage, withFallbackModel } from "./plan.ts";
import { tool } from "./tool.ts";
import view from "./view.ts";

/** Pictures from one prompt, bought in one call. We fit them and set their title ourselves. */
export const image: Kind<"image", ImageRecipe> = {
  summary: "an image",
  medium: "image",
  recipe: ImageRecipe,
  inputs: ({ references }) => Object.fromEntries(references.map((id, at) => [`references.${at}`, id])),
  plan: planImage,
  withFallbacks: withFallbackModel,
  uses: ({ model }) => ({ imageModels: model ? [model] : [] }),

  assemble({ title, output, isOfGenerated }, calls, place) {
    const words = calls.map(({ order }) => factsOf(order).subject(order) + (title ?? "")).join();
    return remakeEach(calls, place, async (picture) => {
      const labelling = await labellingOf(calls, place, { isOfGenerated, words, picture });
      return inspectImage(await finishPicture(picture, { ...output, title, ...labelling }).catch(explain));
    });
  },

  tool,
  view,
};

function explain(error: unknown): never {
  if (!(error instanceof TooManyBytesError)) throw error;
  const remedy =
    "Allow more bytes, or ask for a smaller size or another format. That buys nothing again from a command, or with reuse";
  throw new Problem(
    "too_large",
    `The picture takes at least ${formatCount(error.fewestBytes)} bytes, which is over output.maxBytes. ${remedy}.`,
  );
}
