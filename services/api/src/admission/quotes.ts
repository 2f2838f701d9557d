import { fromMicros, type Quote, type QuotedTurn } from "@onetake/contracts";
import { estimateFor, type Job, type NewJob } from "@onetake/ledger";

export function quoteNew({ requestId, currency, calls }: NewJob, turns?: QuotedTurn[]): Quote {
  const reusedCalls = calls.filter(({ files }) => files).length;
  return {
    dryRun: true,
    requestId,
    cost: { currency, estimated: fromMicros(estimateFor(calls)) },
    calls: calls.length - reusedCalls,
    reusedCalls,
    turns,
    needsApproval: false,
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
