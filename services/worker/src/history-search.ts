/** Tells a call's own result, in its provider's history, from those of others that look like it. */
import type { Offer, SimilarSends } from "@onetake/ledger";
import type { Listing, Provider, TimeSpan, Unreachable } from "@onetake/providers";
import type { CallReport } from "./call-report.ts";
import type { WorkerContext } from "./context.ts";

/** They are kept in the call's record. */
const MOST_OFFERS = 10;

const NO_SENDS_KNOWN: SimilarSends = { isComplete: false, open: [], owned: new Map() };

export interface NotFound {
  kind: "not_found";
  message: string;
  offers?: Offer[];
}

/** Adopts the call's result if it can be told for sure, and otherwise gives what was found. */
export async function searchHistory(
  { ledger }: WorkerContext,
  report: CallReport,
  provider: Provider,
): Promise<NotFound | Unreachable | undefined> {
  const { call, snapshot } = report;
  const { order, sentAt = 0, likeness, doubt } = call;
  const listings = await provider.search(order, sentAt, doubt?.traceId);
  if (!listings) {
    return {
      kind: "not_found",
      message: `${provider.name} cannot be searched, so only its own records can tell whether it billed.`,
    };
  }
  if ("kind" in listings) return listings;

  const similar = likeness ? await ledger.sends.similarTo(snapshot.job, call, likeness) : NO_SENDS_KNOWN;
  const { own, offers } = matchListings(listings, similar, doubt?.traceId, (at) => provider.spanOf(order, at));
  if (own) {
    const checkpoint = { ...own.checkpoint, isAdopted: true };
    await report.accepted({ checkpoint, waitMs: 0, traceId: own.traceId ?? own.id });
    return undefined;
  }
  const found =
    offers.length > 0
      ? "a result that may be this call's, which the admin can adopt"
      : listings.length > 0
        ? "only results that other calls own or may own"
        : "no such result";
  return { kind: "not_found", message: `The history of ${provider.name} has ${found}.`, offers };
}

function matchListings(
  listings: Listing[],
  { isComplete, open, owned }: SimilarSends,
  traceId: string | undefined,
  spanOf: (sentAt: number) => TimeSpan,
): { own?: Listing; offers: Offer[] } {
  const traced = listings.find((listing) => traceId !== undefined && listing.traceId === traceId);
  if (traced) return { own: traced, offers: [] };

  const mayHaveMade = (sentAt: number, { madeAt }: Listing): boolean =>
    madeAt >= spanOf(sentAt).from && madeAt <= spanOf(sentAt).to;
  const isLeftOut = (listing: Listing): boolean =>
    owned.has(listing.traceId ?? listing.id) ||
    open.some(({ relation, sentAt }) => relation === "stranger" && mayHaveMade(sentAt, listing)) ||
    // With no trace ID on it, it could be any of the results that have owners.
    (!listing.traceId && [...owned.values()].some((sentAt) => mayHaveMade(sentAt, listing)));
  const unclaimed = listings.filter((listing) => !isLeftOut(listing)).sort((a, b) => (a.id < b.id ? -1 : 1));
  const contenders = open.filter(({ sentAt }) => unclaimed.some((listing) => mayHaveMade(sentAt, listing)));
  // Twins that have a result each can share them out, since any would do for any.
  const isShared = contenders.every((each) => each.relation === "twin") && unclaimed.length === contenders.length + 1;

  const objectionTo = ({ unseen }: Listing): string | undefined => {
    if (!isComplete)
      return "There is no record of which other calls were sent at that time, so it may be another job's.";
    if (unseen.length > 0) return `The history does not show that these are the call's own: ${unseen.join(", ")}.`;
    if (traceId !== undefined) return "Its trace ID is not the one that the call's reply had.";
    if (!isShared)
      return contenders.length > 0 ? "Another call of the same tenant may own it." : "Several results match.";
  };
  const offers = unclaimed.flatMap((listing): Offer[] => {
    const { id, madeAt, checkpoint } = listing;
    const reason = objectionTo(listing);
    return reason ? [{ id, madeAt: new Date(madeAt).toISOString(), reason, checkpoint, traceId: listing.traceId }] : [];
  });
  if (offers.length > 0) return { offers: offers.slice(0, MOST_OFFERS) };
  return { own: unclaimed[contenders.filter(({ isAhead }) => isAhead).length], offers };
}
