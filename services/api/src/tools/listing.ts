import { type JobKind, type ListedTool, type ModelList, ObjectSchema, ToolResult } from "@onetake/contracts";
import { KINDS } from "@onetake/kinds";
import { z } from "zod";
import { toolsOffering } from "./definitions.ts";

/** Model APIs have refused `$schema` and `propertyNames`, which zod emits and which say nothing here. */
function toJsonSchema(schema: z.ZodObject): ObjectSchema {
  const { $schema, ...plain } = z.toJSONSchema(schema, {
    override: ({ jsonSchema }) => delete jsonSchema.propertyNames,
  });
  return ObjectSchema.parse(plain);
}

/** The tools of a key that may submit `kinds` with `models`. */
export function listTools(models: ModelList, kinds: readonly JobKind[]): ListedTool[] {
  return toolsOffering(kinds).map(({ name, description, input, gives, buys, readOnly = false }) => {
    const limits = buys ? KINDS[buys].tool.limits(models) : {};
    const inputSchema = toJsonSchema(input);
    for (const [argument, schema] of Object.entries(inputSchema.properties)) Object.assign(schema, limits[argument]);
    const fields = Object.fromEntries(
      ["status", "message", "error_code", ...gives].map((field) => [field, true as const]),
    );
    return {
      name,
      description,
      inputSchema,
      outputSchema: toJsonSchema(ToolResult.pick(fields as Record<keyof ToolResult, true>)),
      annotations: {
        readOnlyHint: readOnly,
        destructiveHint: false,
        idempotentHint: true,
        openWorldHint: buys !== undefined || !readOnly,
      },
    };
  });
}
