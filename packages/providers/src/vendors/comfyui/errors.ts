/** ComfyUI's details and tracebacks hold its paths and the names of other callers' files, so only the kind of a fault is told. */
import { z } from "zod";
import { OptionalText } from "../../http/fields.ts";
import type { Reply, VendorError } from "../../http/vendor-api.ts";

const NodeError = z.object({
  class_type: OptionalText,
  errors: z.array(z.object({ type: z.string(), extra_info: z.object({ input_name: OptionalText }).catch({}) })),
});
const Refusal = z.object({
  error: z.object({ type: z.string(), message: z.string() }),
  node_errors: z.record(z.string(), NodeError).catch({}),
});

export const SEE_LOG = "ComfyUI's own log has the details";

export function vendorError({ status, json }: Reply): VendorError | undefined {
  const { error, node_errors = {} } = (status >= 300 && Refusal.safeParse(json).data) || {};
  if (!error) return undefined;
  const faults = Object.entries(node_errors).flatMap(([id, { class_type, errors }]) =>
    errors.map(({ type, extra_info: { input_name } }) =>
      [`Node ${id} (${class_type})`, input_name, type].filter(Boolean).join(": "),
    ),
  );
  const summary = /[/\\]/.test(error.message) ? [] : error.message.replace(/\.$/, "");
  return { code: error.type, message: [summary, faults, SEE_LOG].flat().join(". ") };
}
