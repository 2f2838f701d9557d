import { describeSizes, type ImageModel } from "@onetake/catalogue";
import {
  allowsSize,
  type ImageOrder,
  type ImageRequest,
  lengthObjection,
  type PricedOrder,
  Problem,
  type Size,
  toMicros,
} from "@onetake/contracts";
import { undrawnCharacters } from "@onetake/media";

/** The call that an image request needs, with its `references` as hashes. Throws a problem for what the provider would refuse. */
export function orderImage(
  entry: ImageModel,
  request: Pick<ImageRequest, "prompt" | "count" | "seed" | "references" | "title"> & Size,
): PricedOrder & { order: ImageOrder } {
  const { id, provider, model, options, rules } = entry;
  const { prompt, count, seed, width, height, references } = request;
  const { maxSeed, maxReferences = 0, referenceFields } = rules;
  const maxCount = (references.length > 0 && rules.maxCountWithReferences) || rules.maxCount;
  const undrawn = undrawnCharacters(request.title ?? "");
  const objections = {
    prompt: lengthObjection(prompt, rules.maxPromptChars) ?? rules.objection?.(prompt),
    width:
      !allowsSize(rules.sizes, { width, height }) &&
      `and height of ${width}x${height} do not suit ${id}, which takes ${describeSizes(rules.sizes)}; for any other size, send it as output.width and output.height`,
    title: undrawn.length > 0 && `has characters that the title's font lacks; remove ${undrawn.join(" ")}`,
    count:
      count > maxCount && `must be at most ${maxCount} for ${id}${maxCount < rules.maxCount ? " with references" : ""}`,
    references:
      rules.needsReference && references.length === 0
        ? `must have a picture for ${id} to work from`
        : references.length > maxReferences &&
          (maxReferences > 0
            ? `may have at most ${maxReferences} for ${id}`
            : `are not taken by ${id}; leave them out`),
    seed:
      seed !== undefined &&
      seed > (maxSeed ?? -1) &&
      (maxSeed === undefined ? `is not taken by ${id}; leave it out` : `must be at most ${maxSeed} for ${id}`),
  };
  const errors = Object.entries(objections).flatMap(([path, message]) => (message ? [{ path, message }] : []));
  if (errors.length > 0) throw Problem.ofFields(errors);
  return {
    order: {
      medium: "image",
      provider,
      model,
      options,
      template: rules.template?.digest,
      prompt,
      width,
      height,
      count,
      seed,
      ...(references.length > 0 && { references, referenceFields }),
    },
    entryId: id,
    units: count,
    unitPrice: toMicros(entry.pricePerImage),
  };
}
