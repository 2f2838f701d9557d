/** Asks a request's kind which calls it needs. This reads nothing, and throws a problem for what would be refused. */
import type { Catalogue } from "@onetake/catalogue";
import { factsOf, type JobRequest, type KeyPolicy, type PricedOrder, Problem, type Uses } from "@onetake/contracts";
import { type InputFile, KINDS, type Plan } from "@onetake/kinds";
import type { JobInput } from "@onetake/ledger";
import type { Inputs } from "./inputs.ts";
import { whyForbidden } from "./policy.ts";

/** What a request is planned against. */
export interface Setting {
  catalogue: Catalogue;
  policy: KeyPolicy;
  earlier?: () => PricedOrder[][];
  inputs?: Inputs;
  speechChars?: number;
}

export interface JobPlan extends Plan {
  input: JobInput;
  uses: Uses;
}

export function planJob(
  request: JobRequest,
  { catalogue, policy, earlier = () => [], inputs, speechChars = catalogue.speechChars }: Setting,
): JobPlan {
  const { kind, requestId, confirmExecution, customer, runAt, webhookUrl, metadata, savedSha256, ...given } = request;
  const input = (id: string): InputFile => inputs?.get(id) as InputFile;
  const plan = KINDS[kind].plan(request, { catalogue, policy, speechChars, input, earlier });
  const filledIn = { ...given, ...plan.filledIn };
  // A label that the catalogue asks for is written in the assembly.
  const { producer, visible } = catalogue.label;
  const isLabelled = plan.calls.some(({ order }) => producer ?? (visible && factsOf(order).unit === "pictures"));
  return {
    ...plan,
    alwaysAssemble: isLabelled || plan.alwaysAssemble,
    input: filledIn,
    uses: KINDS[kind].uses(filledIn),
  };
}

/** Undefined if there is no fallback, or none that the key may use and that can do this request. */
export function planFallback(request: JobRequest, setting: Setting): JobPlan | undefined {
  const moved = KINDS[request.kind].withFallbacks(request, setting.catalogue, setting.policy);
  try {
    const plan = moved && planJob({ ...request, ...moved } as JobRequest, setting);
    return plan && !whyForbidden(setting.policy, request.kind, plan.uses) ? plan : undefined;
  } catch (error) {
    if (error instanceof Problem) return undefined;
    throw error;
  }
}
