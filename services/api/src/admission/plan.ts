import type { Catalogue } from "@onetake/catalogue";
import type { JobRequest, KeyPolicy } from "@onetake/contracts";
import { KINDS, type Plan } from "@onetake/kinds";
import type { JobInput, Snapshot } from "@onetake/ledger";
import { liveCalls, reuse } from "./retakes.ts";

/** Asks the request's kind for its plan. Pure; throws a problem for what would be refused. */
export function planJob(
  catalogue: Catalogue,
  policy: KeyPolicy,
  request: JobRequest,
  bases: Snapshot[],
  speechChars = catalogue.speechChars,
): Plan & { input: JobInput } {
  const { kind, requestId, confirmExecution, webhookUrl, metadata, ...input } = request;
  const plan = KINDS[kind].plan(request, {
    catalogue,
    policy,
    speechChars,
    earlier: bases.map(liveCalls),
    reuse: (orders, retake = []) => reuse(orders, bases, retake),
  });
  return { ...plan, input: { ...input, ...plan.filledIn } };
}
