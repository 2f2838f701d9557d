/** Tells a call's own result, in its provider's history, from those of others that look like it. */
import type { Offer, Rivals } from "@onetake/ledger";
import type { Listing, Provider, TimeSpan, Unreachable } from "@onetake/providers";
import type { CallReport } from "./call-report.ts";
import type { WorkerContext } from "./context.ts";

/** They are kept in the call's record. */
const MOST_OFFERS = 10;

const NO_RIVALS_KNOWN: Rivals = { isComplete: false, openAt: [], owned: new Map() };

interface NotFound {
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

  const rivals = likeness ? await ledger.sends.rivalsOf(snapshot.job, call, likeness) : NO_RIVALS_KNOWN;
  const { own, offers } = sortOut(listings, rivals, doubt?.traceId, (at) => provider.spanOf(order, at));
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

function sortOut(
  listings: Listing[],
  { isComplete, openAt, owned }: Rivals,
  traceId: string | undefined,
  spanOf: (sentAt: number) => TimeSpan,
): { own?: Listing; offers: Offer[] } {
  const traced = listings.find((listing) => traceId !== undefined && listing.traceId === traceId);
  if (traced) return { own: traced, offers: [] };

  const unclaimed = listings.filter((listing) => {
    // With no trace ID on it, it could be any of the results that have owners.
    const rivalsAt = listing.traceId ? openAt : [...openAt, ...owned.values()];
    const mayBeTheirs = rivalsAt.map(spanOf).some(({ from, to }) => listing.madeAt >= from && listing.madeAt <= to);
    return !mayBeTheirs && !owned.has(listing.traceId ?? listing.id);
  });
  const objectionTo = ({ unseen }: Listing): string | undefined => {
    if (unseen.length > 0) return `The history does not show that these are the call's own: ${unseen.join(", ")}.`;
    if (traceId !== undefined) return "Its trace ID is not the one that the call's reply had.";
    if (unclaimed.length > 1) return "Several results match.";
    if (!isComplete) return "There is no record of which other calls were sent at that time.";
  };
  const offers = unclaimed.flatMap((listing): Offer[] => {
    const { id, madeAt, checkpoint } = listing;
    const reason = objectionTo(listing);
    return reason ? [{ id, madeAt: new Date(madeAt).toISOString(), reason, checkpoint, traceId: listing.traceId }] : [];
  });
  return offers.length > 0 ? { offers: offers.slice(0, MOST_OFFERS) } : { own: unclaimed[0], offers };
}
