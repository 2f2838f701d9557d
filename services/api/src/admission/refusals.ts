import { CustomerId, Problem, RequestId } from "@onetake/contracts";
import { z } from "zod";
import type { ApiContext } from "../context/index.ts";
import type { Payer } from "./policy.ts";

const FIELDS_KEPT = 5;

/** The request may be one that could not be parsed. */
const Named = z
  .object({
    requestId: RequestId.optional().catch(undefined),
    customer: CustomerId.optional().catch(undefined),
    confirmExecution: z.unknown().optional(),
  })
  .catch({});

/** Leaves a trace for the admin. A mistake in a mere quote leaves none, since people quote as they type. Nobody waits for this. */
export function noteRefusal(
  { ledger, now }: ApiContext,
  { id: keyId, tenant }: Payer,
  request: unknown,
  error: unknown,
): void {
  if (!(error instanceof Problem)) return;
  const { status, code, budget, errors } = error.toDocument();
  const { confirmExecution, ...names } = Named.parse(request);
  if (status >= 500 || (status === 400 && confirmExecution === undefined)) return;
  // Below its first name, a field's path may hold the caller's own words.
  const fields =
    errors && [...new Set(errors.map(({ path }) => path.replace(/\..*/s, "").slice(0, 40)))].slice(0, FIELDS_KEPT);
  const refusal = { at: new Date(now()).toISOString(), keyId, ...names, status, code, budget, fields };
  ledger.refusals.add({ tenant, refusal }).catch(() => undefined);
}

/** Parses a job's body, and notes it if that is refused. */
export function parsingJob<Parsed>(
  context: ApiContext,
  key: Payer,
  body: unknown,
  parse: (body: unknown) => Parsed,
): Parsed {
  try {
    return parse(body);
  } catch (error) {
    noteRefusal(context, key, body, error);
    throw error;
  }
}
