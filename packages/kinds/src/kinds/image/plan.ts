import { type Catalogue, defaultImageModelFor, findImageModel, nearestSize } from "@onetake/catalogue";
import {
  allowsSize,
  type ImageOrder,
  ImageOutput,
  type ImageRequest,
  type KeyPolicy,
  type PricedOrder,
  Problem,
  reuseKeyOf,
  type Size,
} from "@onetake/contracts";
import { z } from "zod";
import type { Plan, PlanContext } from "../../kind.ts";
import { orderImage } from "../../mediums/image/orders.ts";

export const ImageRecipe = z.object({
  title: z.string().optional(),
  output: ImageOutput.optional(),
  isOfGenerated: z.boolean().optional(),
});
export type ImageRecipe = z.infer<typeof ImageRecipe>;

const sizeIn = ({ width, height }: Partial<Size> = {}): Size | undefined =>
  width && height ? { width, height } : undefined;

type MovedRequest = ImageRequest & Pick<ImageOrder, "forgone">;

export function planImage(
  request: MovedRequest,
  { catalogue, policy, input, earlier }: PlanContext,
): Plan<ImageRecipe> {
  const defaultModel = defaultImageModelFor(catalogue, policy);
  const model = findImageModel(catalogue, request.model ?? defaultModel);
  const { title, output } = request;
  const references = request.references.map((id, at) => {
    const { mediaType, sha256 } = input(id);
    if (mediaType.startsWith("image/")) return sha256;
    throw Problem.ofField(`references.${at}`, "names audio; give the ID of a picture");
  });
  const [asked, fitTo] = [sizeIn(request), sizeIn(output)];
  const planned = orderImage(model, {
    ...request,
    references,
    ...(asked ?? (fitTo ? nearestSize(model, fitTo) : model.defaultSize)),
  });
  const wanted = { ...planned.order, ...(request.forgone && { forgone: request.forgone }) };
  const bought = asked ? undefined : boughtAtOtherSize(wanted, earlier(), { isFitted: Boolean(fitTo) });
  const order = { ...wanted, ...bought };
  // The whole photo is kept, so that it is cut only once, and only if a size is asked for.
  const isReference = model.rules.givesReferenceBack && references.length > 0;
  const finishing = isReference && asked ? { ...asked, ...output } : output;
  return {
    calls: [{ ...planned, order, isFitted: Boolean(fitTo ?? bought) || isReference || undefined }],
    recipe: {
      title,
      output: finishing,
      isOfGenerated: request.references.some((id) => input(id).isGenerated) || undefined,
    },
    alwaysAssemble: title !== undefined || finishing !== undefined || undefined,
    filledIn: { model: model.id, width: order.width, height: order.height },
    defaults: { model: defaultModel, ...(!fitTo && !isReference && model.defaultSize) },
  };
}

/** Where the size is ours to choose, a retake chooses the one that it has paid for. */
function boughtAtOtherSize(
  wanted: ImageOrder,
  earlier: PricedOrder[][],
  { isFitted }: { isFitted: boolean },
): Size | undefined {
  const { width, height } = wanted;
  for (const { order, ...call } of earlier.flat()) {
    if (
      order.medium === "image" &&
      (isFitted || call.isFitted) &&
      reuseKeyOf({ ...order, width, height }) === reuseKeyOf(wanted)
    )
      return sizeIn(order);
  }
}

/** The other model must give the size that this one would have, so if it cannot make that size, its picture is fitted. */
export function withFallbackModel(
  request: ImageRequest,
  catalogue: Catalogue,
  policy: KeyPolicy,
): MovedRequest | undefined {
  const first = findImageModel(catalogue, request.model ?? defaultImageModelFor(catalogue, policy));
  if (!first.fallback) return undefined;
  const { id: model, rules } = findImageModel(catalogue, first.fallback);
  const takesSeed = (request.seed ?? -1) <= (rules.maxSeed ?? -1);
  const size = sizeIn(request.output) ?? sizeIn(request) ?? first.defaultSize;
  const takesSize = !sizeIn(request.output) && allowsSize(rules.sizes, size);
  const forgone = [!takesSeed && request.seed, !takesSize && request.width && `${request.width}x${request.height}`];
  const moved = {
    ...request,
    model,
    seed: takesSeed ? request.seed : undefined,
    forgone: forgone.filter((each) => each !== false && each !== undefined).join(" "),
  };
  if (takesSize) return { ...moved, ...size };
  return { ...moved, width: undefined, height: undefined, output: { ...request.output, ...size } };
}
