import { type Catalogue, defaultImageModelFor, findImageModel, nearestSize } from "@onetake/catalogue";
import {
  allowsSize,
  type ImageOrder,
  ImageOutput,
  type ImageRequest,
  type KeyPolicy,
  type PricedOrder,
  Problem,
  type Size,
} from "@onetake/contracts";
import { z } from "zod";
import type { Plan, PlanContext } from "../../kind.ts";
import { orderImage } from "../../mediums/image/orders.ts";
import { reuseKeyOf } from "../../reuse-key.ts";

export const ImageRecipe = z.object({ title: z.string().optional(), output: ImageOutput.optional() });
export type ImageRecipe = z.infer<typeof ImageRecipe>;

const sizeIn = ({ width, height }: Partial<Size> = {}): Size | undefined =>
  width && height ? { width, height } : undefined;

export function planImage(
  request: ImageRequest,
  { catalogue, policy, input, earlier, reuse }: PlanContext,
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
  const bought = asked ? undefined : boughtAtOtherSize(planned.order, earlier, { isFitted: Boolean(fitTo) });
  const order = { ...planned.order, ...bought };
  return {
    calls: reuse([{ ...planned, order, isFitted: Boolean(fitTo ?? bought) || undefined }]),
    recipe: { title, output },
    alwaysAssemble: title !== undefined || output !== undefined || undefined,
    filledIn: { model: model.id, width: order.width, height: order.height },
    defaults: { model: defaultModel, ...(!fitTo && model.defaultSize) },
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
): ImageRequest | undefined {
  const first = findImageModel(catalogue, request.model ?? defaultImageModelFor(catalogue, policy));
  if (!first.fallback) return undefined;
  const { id: model, rules } = findImageModel(catalogue, first.fallback);
  const moved = {
    ...request,
    model,
    seed: request.seed !== undefined && request.seed <= (rules.maxSeed ?? -1) ? request.seed : undefined,
  };
  const size = sizeIn(request.output) ?? sizeIn(request) ?? first.defaultSize;
  if (!sizeIn(request.output) && allowsSize(rules.sizes, size)) return { ...moved, ...size };
  return { ...moved, width: undefined, height: undefined, output: { ...request.output, ...size } };
}
