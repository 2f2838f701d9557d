import { type ListedTool, ObjectSchema, ToolResult } from "@onetake/contracts";
import { z } from "zod";
import type { ToolDefinition } from "./tool.ts";

/** Model APIs have refused `$schema` and `propertyNames`, which zod emits and which say nothing here. */
function toJsonSchema(schema: z.ZodObject): ObjectSchema {
  const { $schema, ...plain } = z.toJSONSchema(schema, {
    override: ({ jsonSchema }) => delete jsonSchema.propertyNames,
  });
  return ObjectSchema.parse(plain);
}

export function listTool({
  name,
  description,
  input,
  limits,
  gives,
  readOnly = false,
  readsOutside,
}: ToolDefinition): ListedTool {
  const inputSchema = toJsonSchema(input);
  for (const [argument, schema] of Object.entries(inputSchema.properties)) Object.assign(schema, limits?.[argument]);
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
      openWorldHint: readsOutside ?? !readOnly,
    },
  };
}
