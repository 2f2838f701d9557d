import { allowsSize, type ImageFormat, type ImageOutput, type ModelList, type Size } from "@onetake/contracts";
import { SetupError } from "@onetake/input";

function parseSize(size: string): Size {
  const match = /^\s*(\d+)\s*[x×*]\s*(\d+)\s*$/i.exec(size.normalize("NFKC"));
  if (!match) throw new SetupError("--size must be a width and a height in pixels, such as 1200x1600.");
  return { width: Number(match[1]), height: Number(match[2]) };
}

/** A kB is 1,000 bytes here, so the file is within a limit whichever way that counts. */
function parseBytes(text: string): number {
  const [, digits, unit = ""] = /^(\d+(?:\.\d+)?) ?([km]?)i?b?$/i.exec(text.normalize("NFKC").trim()) ?? [];
  if (!digits) throw new SetupError("--max-bytes must be a size, such as 512kB or 2MB.");
  return Math.floor(Number(digits) * 1_000 ** " km".indexOf(unit.toLowerCase() || " "));
}

type Fit = { size: Size | undefined; maxBytes: number | undefined };

export const parseFit = ({ size, maxBytes }: { size?: string; maxBytes?: string }): Fit => ({
  size: size === undefined ? undefined : parseSize(size),
  maxBytes: maxBytes === undefined ? undefined : parseBytes(maxBytes),
});

/** A size that the model makes is bought as it is. Any other is fitted from the nearest, and so is a limit on bytes. */
export function sizeFields(
  model: ModelList["imageModels"][number] | undefined,
  { size, maxBytes, format }: { size?: Size; maxBytes?: number; format?: ImageFormat },
): Partial<Size> & { output?: ImageOutput } {
  const isFitted = size && model && !allowsSize(model.sizes, size);
  const output = isFitted || maxBytes !== undefined ? { ...(isFitted && size), format, maxBytes } : undefined;
  return { ...(!isFitted && size), output };
}
