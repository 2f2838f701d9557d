import type { ImageOrder, PricedOrder, StoredFile, Warning } from "@onetake/contracts";
import { inspectImage } from "@onetake/media";
import type { MediumRules } from "../../medium.ts";

function warningsFor({ order, isFitted }: PricedOrder & { order: ImageOrder }, files: StoredFile[]): Warning[] {
  const warnings: Warning[] = [];
  if (files.length < order.count) {
    const message = `The provider gave ${files.length} of ${order.count} images. Only those are charged.`;
    warnings.push({ code: "fewer_images", message });
  }
  const odd = files.find(({ width, height }) => width !== order.width || height !== order.height);
  if (odd && !isFitted) {
    const message = `The provider gave ${odd.width}x${odd.height}, not ${order.width}x${order.height}.`;
    warnings.push({ code: "size_differs", message });
  }
  return warnings;
}

export const image: MediumRules<ImageOrder> = {
  offeredIn: ({ imageModels }) => imageModels,
  workToInspect: () => "decoding",
  inspect: (_order, bytes) => inspectImage(bytes),
  // Only the images that came are charged.
  billedUnits: ({ count }, fileCount) => Math.min(fileCount, count),
  warningsFor,
};
