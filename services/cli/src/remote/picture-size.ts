import { allowsSize, type ImageFormat, type ImageOutput, type ModelList, type Size } from "@onetake/contracts";

export interface Fit {
  size?: Size;
  maxBytes?: number;
}

/** A size that the model makes is bought as it is. Any other is fitted from the nearest, and so is a limit on bytes. */
export function sizeFields(
  model: ModelList["imageModels"][number] | undefined,
  { size, maxBytes, format }: Fit & { format?: ImageFormat },
): Partial<Size> & { output?: ImageOutput } {
  const isFitted = size && model && !allowsSize(model.sizes, size);
  const output = isFitted || maxBytes !== undefined ? { ...(isFitted && size), format, maxBytes } : undefined;
  return { ...(!isFitted && size), output };
}
