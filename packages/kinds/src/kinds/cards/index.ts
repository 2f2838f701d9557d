import { defaultImageModelFor, findImageModel, nearestSize } from "@onetake/catalogue";
import { CardsRequest, type PricedOrder, Problem, type Size } from "@onetake/contracts";
import { cardDrawer, imageFormatOf, labelFor, withLabel } from "@onetake/media";
import { z } from "zod";
import { nameFile, type ReadyFile, storeFiles } from "../../files.ts";
import type { Kind, PlanContext } from "../../kind.ts";
import { labellingOf } from "../../mediums/image/labelling.ts";
import { orderImage } from "../../mediums/image/orders.ts";
import { layOutCards } from "./layout.ts";
import { THEMES } from "./themes.ts";
import { tool } from "./tool.ts";
import view from "./view.ts";

/** A background is bought in this shape whatever the cards' own, so that a new size buys nothing. */
const BACKGROUND_SIZE: Size = { width: 1_080, height: 1_440 };

const { text, width, height, theme, footer } = CardsRequest.shape;

/** `file` is the hash of a background among the job's inputs. */
const Recipe = z.object({
  text,
  width,
  height,
  theme,
  footer,
  file: z.string().optional(),
  isOfGenerated: z.boolean().optional(),
});

function orderBackground(prompt: string, modelId: string | undefined, { catalogue, policy }: PlanContext): PricedOrder {
  try {
    const model = findImageModel(catalogue, modelId ?? defaultImageModelFor(catalogue, policy));
    const request = { prompt, count: 1, references: [], ...nearestSize(model, BACKGROUND_SIZE) };
    return { ...orderImage(model, request), isFitted: true };
  } catch (error) {
    if (!(error instanceof Problem) || !error.extra.errors) throw error;
    const errors = error.extra.errors.map(({ path, message }) => ({
      path: `background.${path}`,
      message: `background.${message}`,
    }));
    throw new Problem(error.code, errors.map(({ message }) => message).join(" "), { errors });
  }
}

/** An article as a cover and pages. A model may draw the background, and we set the words, since models misspell. */
export const cards: Kind<"cards", z.infer<typeof Recipe>> = {
  summary: "cards, which set an article's exact words",
  medium: "image",
  buysOnlyOnce: true,
  recipe: Recipe,
  inputs: ({ background }): Record<string, string> => (background?.file ? { "background.file": background.file } : {}),

  plan({ text, width, height, theme, footer, background }, context) {
    const design = { text, width, height, theme, footer };
    const pages = layOutCards({ ...design, hasBackground: background !== undefined }).length;
    const file = background?.file === undefined ? undefined : context.input(background.file);
    if (file && !file.mediaType.startsWith("image/")) throw Problem.ofField("background.file", "must be a picture");
    const call =
      background?.prompt === undefined ? undefined : orderBackground(background.prompt, background.model, context);
    return {
      calls: call ? [call] : [],
      recipe: { ...design, file: file?.sha256, isOfGenerated: file?.isGenerated },
      alwaysAssemble: true,
      filledIn: call && { background: { ...background, model: call.entryId } },
      quoteNotes: () => ({ pages }),
    };
  },

  withFallbacks(request, catalogue, policy) {
    const { prompt, model } = request.background ?? {};
    const fallback = prompt && findImageModel(catalogue, model ?? defaultImageModelFor(catalogue, policy)).fallback;
    return fallback ? { ...request, background: { prompt, model: fallback } } : undefined;
  },

  uses: ({ background }) => ({ imageModels: background?.model ? [background.model] : [] }),

  async assemble({ file, isOfGenerated, ...design }, calls, place) {
    const { width, height, text } = design;
    const name = file ? place.inputName(file) : calls[0]?.files[0]?.name;
    const picture = name === undefined ? undefined : await place.storage.read(name);
    if (name && !picture) throw new Error("The background is not in storage. Do all workers share one storage?");
    const { labelling, notice } = await labellingOf(calls, place, { isOfGenerated, words: text, picture });
    const label = await labelFor(picture ? [picture] : [], { ...labelling, isComposite: true });
    const draw = await cardDrawer({ width, height, colour: THEMES[design.theme].ground, picture, notice });
    const files: ReadyFile[] = [];
    for (const card of layOutCards({ ...design, hasBackground: picture !== undefined })) {
      const bytes = await withLabel(await draw(card), label);
      const { extension = "", mediaType = "" } = imageFormatOf(bytes) ?? {};
      files.push(nameFile({ bytes, extension, mediaType, width, height }, place.stemFor));
    }
    return storeFiles(place.storage, files);
  },

  tool,
  view,
};
