import { type Onetake, OnetakeError } from "@onetake/client";
import type { JobRequestInput, Quote, Receipt } from "@onetake/contracts";
import type { Content } from "./plan-job.ts";

/** The same request, under a new name and based on its own job. Whatever that would buy, the catalogue has changed. */
const remakeOf = (content: Content, { id }: Receipt): JobRequestInput => ({
  ...content,
  requestId: `remake-${crypto.randomUUID()}`,
  basedOn: id,
});

/** What making a finished job's content again would buy, if anything. A voice that is gone has nothing to offer, and expired pieces tell nothing. */
export async function quoteRemake(client: Onetake, content: Content, job: Receipt): Promise<Quote | undefined> {
  if (job.status !== "Succeeded") return undefined;
  const quote = await client.quote(remakeOf(content, job)).catch((error: unknown) => {
    if (!(error instanceof OnetakeError && error.problem)) throw error;
  });
  return quote && quote.calls > 0 && !quote.expiredBases ? quote : undefined;
}
