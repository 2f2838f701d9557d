import { allowsSize, describeSizes, type ImageModel } from "@onetake/catalogue";
import { type ImageRequest, lengthObjection, type PricedOrder, Problem, toMicros } from "@onetake/contracts";
import { undrawnCharacters } from "@onetake/media";

/** The call that an image request needs. Throws a problem for what the provider would refuse. */
export function orderImage(entry: ImageModel, request: ImageRequest): PricedOrder {
  const { id, provider, model, options, rules, defaultSize } = entry;
  const { prompt, count, seed, width = defaultSize.width, height = defaultSize.height } = request;
  const { maxSeed } = rules;
  const undrawn = undrawnCharacters(request.title ?? "");
  const objections = {
    prompt: lengthObjection(prompt, rules.maxPromptChars) ?? rules.objection?.(prompt),
    width:
      !allowsSize(rules.sizes, { width, height }) &&
      `and height of ${width}x${height} do not suit ${id}, which takes ${describeSizes(rules.sizes)}`,
    title: undrawn.length > 0 && `has characters that the title's font lacks; remove ${undrawn.join(" ")}`,
    count: count > rules.maxCount && `must be at most ${rules.maxCount} for ${id}`,
    seed:
      seed !== undefined &&
      seed > (maxSeed ?? -1) &&
      (maxSeed === undefined ? `is not taken by ${id}; leave it out` : `must be at most ${maxSeed} for ${id}`),
  };
  const errors = Object.entries(objections).flatMap(([path, message]) => (message ? [{ path, message }] : []));
  if (errors.length > 0) throw Problem.ofFields(errors);
  return {
    order: { medium: "image", provider, model, options, prompt, width, height, count, seed },
    units: count,
    unitPrice: toMicros(entry.pricePerImage),
  };
}
