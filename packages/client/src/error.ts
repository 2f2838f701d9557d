import type { ProblemDocument } from "@onetake/contracts";

export class OnetakeError extends Error {
  override readonly name = "OnetakeError";
  /** The service's refusal. Absent when the fault lay on the way, or in the reply. */
  readonly problem?: ProblemDocument;
  /** Whether the same request may well get through later. It may also have got through already. */
  readonly transient: boolean;

  constructor(message: string, details: { problem?: ProblemDocument; transient?: boolean; cause?: unknown } = {}) {
    super(message, "cause" in details ? { cause: details.cause } : undefined);
    this.problem = details.problem;
    this.transient = details.transient ?? false;
  }
}

export function unreachable(url: string, error: unknown): OnetakeError {
  // fetch says only "fetch failed", and keeps the reason in `cause`.
  const reason = ((error as Error).cause ?? error) as NodeJS.ErrnoException;
  const message = `No answer from Onetake at ${new URL(url).origin} (${reason.message || reason.code}).`;
  return new OnetakeError(message, { transient: true, cause: error });
}
