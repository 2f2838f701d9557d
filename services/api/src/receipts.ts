import type { Receipt } from "@onetake/contracts";
import { type JobWithInput, toReceipt } from "@onetake/ledger";
import type { ApiContext } from "./context.ts";

/** The ledger's receipt, with what only the present moment can add. */
export async function receiptOf({ laneWaits }: ApiContext, found: JobWithInput, baseUrl: string): Promise<Receipt> {
  const receipt = toReceipt(found, baseUrl);
  return { ...receipt, warnings: [...receipt.warnings, ...(await laneWaits.warningsFor(found.job))] };
}
