import type { Labelling } from "@onetake/media";
import type { FinishedCall, OutputPlace } from "../../kind.ts";

/** `isOfGenerated` says that it is made of a model's picture from an earlier job. `words` choose the language of a visible notice. */
export function labellingOf(
  [call]: FinishedCall[],
  { catalogue }: OutputPlace,
  { isOfGenerated = false, words }: { isOfGenerated?: boolean; words: string },
): { labelling: Labelling; notice?: string } {
  const isGenerated = isOfGenerated || (call !== undefined && catalogue.drawsWithModel(call.order.provider));
  const { producer, visible } = catalogue.label;
  const notice = /\p{sc=Han}/u.test(words) ? "AI生成" : "AI-generated";
  return { labelling: { isGenerated, producer }, notice: isGenerated && visible ? notice : undefined };
}
