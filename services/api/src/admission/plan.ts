import type { Catalogue } from "@onetake/catalogue";
import { type JobRequest, type KeyPolicy, Problem, type Uses } from "@onetake/contracts";
import { type InputFile, KINDS, type Plan } from "@onetake/kinds";
import type { JobInput, NewJob, Snapshot } from "@onetake/ledger";
import type { Inputs } from "./inputs.ts";
import { barredUse } from "./policy.ts";
import { liveCalls, reuse } from "./retakes.ts";

/** What a request is planned against. */
export interface Setting {
  catalogue: Catalogue;
  policy: KeyPolicy;
  bases?: Snapshot[];
  inputs?: Inputs;
  speechChars?: number;
}

export interface JobPlan extends Plan {
  input: JobInput;
  uses: Uses;
  fallback?: NewJob["fallback"];
  fellBackTo?: Uses;
}

function planAsGiven(
  request: JobRequest,
  { catalogue, policy, bases = [], inputs, speechChars = catalogue.speechChars }: Setting,
): JobPlan {
  const { kind, requestId, confirmExecution, webhookUrl, metadata, ...given } = request;
  const plan = KINDS[kind].plan(request, {
    catalogue,
    policy,
    speechChars,
    input: (id) => inputs?.get(id) as InputFile,
    earlier: bases.map(liveCalls),
    reuse: (orders, retake = []) => reuse(orders, bases, retake),
  });
  const input = { ...given, ...plan.filledIn };
  return { ...plan, input, uses: KINDS[kind].uses(input) };
}

/** Undefined if there is no fallback, or none that the key may use and that can do this request. */
function planFallback(request: JobRequest, setting: Setting): JobPlan | undefined {
  const moved = KINDS[request.kind].withFallbacks(request, setting.catalogue, setting.policy);
  try {
    const plan = moved && planAsGiven({ ...request, ...moved }, setting);
    return plan && !barredUse(setting.policy, request.kind, plan.uses) ? plan : undefined;
  } catch (error) {
    // An earlier job that has moved there may yet pay for the same lines.
    if (error instanceof Problem && error.code !== "wrong_state") return undefined;
    throw error;
  }
}

const countReused = ({ calls }: Plan): number => calls.filter(({ files }) => files).length;

/** Asks the request's kind for its plan, and for its fallback's. Pure; throws a problem for what would be refused. */
export function planJob(request: JobRequest, setting: Setting): JobPlan {
  const plan = planAsGiven(request, setting);
  const other = planFallback(request, setting);
  if (!other) return plan;
  // A retake of a job that has fallen back stays there, since coming back would buy all of it again.
  if (setting.bases?.some(({ job }) => job.fellBackTo) && countReused(other) > countReused(plan))
    return { ...other, input: plan.input, defaults: plan.defaults, uses: plan.uses, fellBackTo: other.uses };
  const { calls, uses, recipe, alwaysAssemble } = other;
  return countReused(plan) > 0 ? plan : { ...plan, fallback: { calls, uses, recipe, alwaysAssemble } };
}
