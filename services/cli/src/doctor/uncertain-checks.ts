import { Onetake } from "@onetake/client";
import type { DoubtCause, UncertainJobs } from "@onetake/contracts";
import { asRefusal } from "../remote/connect.ts";
import { count, formatMoney } from "../remote/format.ts";
import { type Check, outcomes, waitsFor } from "./check.ts";
import type { Target } from "./target.ts";

const UNCERTAIN = outcomes("receipt", "uncertain");

const CAUSES: Record<DoubtCause, string> = {
  timeout: "No reply came while we listened. Compare timeoutSeconds and lateReplySeconds with the provider's speed.",
  connection_lost: "The connection broke. Look for a proxy or firewall that cuts long calls.",
  unclear_answer: "The provider, or a gateway before it, gave an error that does not say whether it billed.",
  unreadable_reply: "The reply is kept, but cannot be read. `onetake jobs show ID --admin` has its link.",
  task_unclear: "The provider's task ended, or ran for a day, without saying whether it billed.",
  worker_stopped: "The process that held the call stopped. Stop it with one SIGTERM, and let it finish.",
  storage_fault: "Storage could not be read, or holds a damaged file. Mend it, and check the jobs again.",
  not_recorded: "The release that sent the call kept no cause. Each job's error says what happened.",
};

/** With the admin key, over all tenants. These are warnings, since nothing need be broken now. */
export async function checkUncertain({ url, adminKey, callerKey }: Target, service: Check): Promise<Check[]> {
  const key = adminKey ?? callerKey;
  if (service.status !== "ok" || !url || !key) return [UNCERTAIN.skipped(waitsFor(service))];
  const client = new Onetake({ url, key, retries: 1 });
  return client.uncertain().then(describe, (error) => [UNCERTAIN.skipped(asRefusal(error).message)]);
}

function describe({ currency, causes, settling }: UncertainJobs): Check[] {
  const stake = ({ jobs, atStake }: UncertainJobs["settling"]): string =>
    `${count(jobs, "job")}, ${formatMoney(atStake, currency)} at stake`;
  const checks = causes.map((each) => UNCERTAIN.warning(`${each.cause}: ${stake(each)}. ${CAUSES[each.cause]}`));
  if (settling.jobs > 0) checks.push(UNCERTAIN.ok(`Still listening or looking: ${stake(settling)}.`));
  return checks.length > 0 ? checks : [UNCERTAIN.ok("No job is uncertain.")];
}
