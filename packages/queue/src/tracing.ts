/**
 * A job keeps its request's `traceparent`, and every span of the job is a child of that. Until the operator loads an
 * OpenTelemetry SDK, no span is made and the header is passed on as it came. No span holds a user's text.
 */
import {
  type Attributes,
  context,
  type Context,
  isSpanContextValid,
  ROOT_CONTEXT,
  type Span,
  SpanStatusCode,
  trace,
} from "@opentelemetry/api";
import type { Instant, StepOwner } from "@onetake/contracts";

const TRACEPARENT = /^(?!ff)[\da-f]{2}-(?!0{32})([\da-f]{32})-(?!0{16})([\da-f]{16})-([\da-f]{2})(?:$|(?<!^00.*)-)/;

/** A header that is not valid is ignored, as W3C's Trace Context asks. */
export function parseTraceparent(header = ""): string | undefined {
  const [, traceId, spanId, flags] = TRACEPARENT.exec(header) ?? [];
  return traceId && `00-${traceId}-${spanId}-${flags}`;
}

/** What a line of the log says of whose it is. `trace_id` is OpenTelemetry's name for it. */
export const logFactsOf = ({
  tenant,
  traceparent,
}: Omit<StepOwner, "jobId">): { tenant?: string; trace_id?: string } => ({
  tenant,
  trace_id: traceparent?.split("-")[1],
});

function parentOf(traceparent?: string): Context {
  const [, traceId, spanId = "", flags = ""] = traceparent?.split("-") ?? [];
  if (!traceId) return ROOT_CONTEXT;
  return trace.setSpanContext(ROOT_CONTEXT, {
    traceId,
    spanId,
    traceFlags: Number.parseInt(flags, 16),
    isRemote: true,
  });
}

function traceparentOf(span: Span): string | undefined {
  const { traceId, spanId, traceFlags } = span.spanContext();
  return isSpanContextValid(span.spanContext())
    ? `00-${traceId}-${spanId}-${traceFlags.toString(16).padStart(2, "0")}`
    : undefined;
}

type Owner = Partial<StepOwner>;

function startSpan(name: string, { jobId, tenant, traceparent }: Owner, startTime?: Instant): Span {
  const attributes = { "onetake.job_id": jobId, "onetake.tenant": tenant };
  // Before there is a job, the SDK's own span of the HTTP request is the nearer parent.
  const parent = !jobId && trace.getActiveSpan() ? context.active() : parentOf(traceparent);
  return trace.getTracer("onetake").startSpan(`onetake.${name}`, { attributes, startTime }, parent);
}

/** `work` is given the `traceparent` for whatever follows from it. */
export async function traced<Result>(
  name: "admit" | "attempt" | "assemble" | "deliver",
  owner: Owner,
  work: (traceparent?: string) => Promise<Result>,
): Promise<Result> {
  const span = startSpan(name, owner);
  try {
    return await context.with(trace.setSpan(ROOT_CONTEXT, span), () => work(traceparentOf(span)));
  } catch (error) {
    span.setStatus({ code: SpanStatusCode.ERROR });
    throw error;
  } finally {
    span.end();
  }
}

/** Records a wait that has just ended. */
export const traceWait = (owner: Owner, waitedMs: number): void =>
  startSpan("wait", owner, Date.now() - waitedMs).end();

/** Says how the work in hand came out. */
export const noteInTrace = (attributes: Attributes): void => void trace.getActiveSpan()?.setAttributes(attributes);
