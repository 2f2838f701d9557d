import { fromMicros, type Quote } from "@onetake/contracts";
import type { QuoteNotes } from "@onetake/kinds";
import type { Job } from "@onetake/ledger";

export function quoteNew(
  { requestId, currency, estimated, tally, needsApproval = false }: Job,
  notes?: QuoteNotes,
): Quote {
  return {
    dryRun: true,
    requestId,
    cost: { currency, estimated: fromMicros(estimated) },
    calls: tally.unsent ?? 0,
    reusedCalls: tally.done ?? 0,
    ...notes,
    needsApproval,
    existingJobId: null,
    message: "Nothing was queued. To run this, send it again with confirmExecution set to the requestId.",
  };
}

export const quoteExisting = ({ id, requestId, currency }: Job): Quote => ({
  dryRun: true,
  requestId,
  cost: { currency, estimated: 0 },
  calls: 0,
  reusedCalls: 0,
  needsApproval: false,
  existingJobId: id,
  message: `This request has made ${id} already. Confirming returns that job and costs nothing more.`,
});
