import { labelIn, type Labelling } from "@onetake/media";
import type { FinishedCall, OutputPlace } from "../../kind.ts";

/** `isOfGenerated` says that it is made of a model's picture from an earlier job. `words` choose the language of a visible notice. */
export async function labellingOf(
  [call]: FinishedCall[],
  { catalogue }: OutputPlace,
  { isOfGenerated = false, words, picture }: { isOfGenerated?: boolean; words: string; picture?: Buffer },
): Promise<{ labelling: Labelling; notice?: string }> {
  const isGenerated = isOfGenerated || (call !== undefined && catalogue.drawsWithModel(call.order.provider));
  const { producer, visible } = catalogue.label;
  const notice = /\p{sc=Han}/u.test(words) ? "AI生成" : "AI-generated";
  // An uploaded picture may say for itself that a model made it.
  const hasNotice = visible && (isGenerated || (picture !== undefined && (await labelIn(picture)).aigc !== undefined));
  return { labelling: { isGenerated, producer }, notice: hasNotice ? notice : undefined };
}
