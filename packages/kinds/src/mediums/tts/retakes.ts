import { type PlannedCall, type PricedOrder, reuseKeyOf, type SpeechOrder } from "@onetake/contracts";

/** The texts of the earlier calls. A long text is split at the same places again, so that its pieces can be reused. */
export function earlierPiecesOf(earlier: () => PricedOrder[][]): () => string[] {
  let pieces: string[] | undefined;
  const textOf = ({ order, written }: PricedOrder): string | [] =>
    order.medium === "tts" ? written || order.text : [];
  return () => (pieces ??= [...new Set(earlier().flat().flatMap(textOf))]);
}

/** The voices whose lines are bought again only because the catalogue has changed them. */
export function changedVoices(calls: PlannedCall[], bases: PricedOrder[][]): string[] | undefined {
  if (bases.length === 0) return undefined;
  const earlier = new Map<string, SpeechOrder>();
  for (const { order, role, hasDelivery } of bases.toReversed().flat())
    if (order.medium === "tts" && !hasDelivery) earlier.set(`${role} ${order.text}`, order);
  const changed = calls.flatMap(({ order, entryId, role, files, hasDelivery }) => {
    const old = !files && !hasDelivery && order.medium === "tts" && earlier.get(`${role} ${order.text}`);
    if (!old || order.medium !== "tts" || reuseKeyOf(old) === reuseKeyOf(order)) return [];
    // A role that is given to another voice differs in both.
    return old.voice === order.voice || old.voiceVersion === order.voiceVersion ? (entryId ?? []) : [];
  });
  return changed.length > 0 ? [...new Set(changed)] : undefined;
}
