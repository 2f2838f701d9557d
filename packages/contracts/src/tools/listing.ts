import { z } from "zod";
import type { ModelList } from "../models.ts";
import type { JobKind } from "../requests.ts";
import { type ToolDefinition, type ToolName, ToolResult, TOOLS } from "./definitions.ts";

const ObjectSchema = z.looseObject({ type: z.literal("object"), properties: z.record(z.string(), z.looseObject({})) });
type ObjectSchema = z.infer<typeof ObjectSchema>;

export const ListedTool = z.object({
  name: z.string(),
  description: z.string(),
  inputSchema: ObjectSchema,
  outputSchema: ObjectSchema,
  annotations: z.object({
    readOnlyHint: z.boolean(),
    destructiveHint: z.boolean(),
    idempotentHint: z.boolean(),
    openWorldHint: z.boolean(),
  }),
});
export type ListedTool = z.infer<typeof ListedTool>;

export const ToolList = z.object({ tools: z.array(ListedTool) });

/** Model APIs have refused `$schema` and `propertyNames`, which zod emits and which say nothing here. */
function toJsonSchema(schema: z.ZodObject): ObjectSchema {
  const { $schema, ...plain } = z.toJSONSchema(schema, {
    override: ({ jsonSchema }) => delete jsonSchema.propertyNames,
  });
  return ObjectSchema.parse(plain);
}

/** What the key's own voices and models add to the arguments of these names. */
function limitsFor({ voices, imageModels }: ModelList): Record<string, object> {
  const voiceIds = voices.map(({ id }) => id);
  const sizes = imageModels.map(({ sizes }) => sizes);
  const edge = {
    minimum: Math.min(...sizes.map(({ min = 1 }) => min)),
    ...(sizes.every(({ max }) => max) && { maximum: Math.max(...sizes.map(({ max = 0 }) => max)) }),
  };
  return {
    text: { maxLength: voices[0]?.maxChars },
    voice_id: { enum: voiceIds },
    voice_mapping: { additionalProperties: { type: "string", enum: [...voiceIds, ""] } },
    prompt: { maxLength: Math.max(...imageModels.map(({ maxPromptChars }) => maxPromptChars)) },
    model: { enum: imageModels.map(({ id }) => id) },
    width: edge,
    height: edge,
  };
}

export const toolNamesFor = (kinds: readonly JobKind[]): ToolName[] =>
  (Object.keys(TOOLS) as ToolName[]).filter((name) => {
    const { buys }: ToolDefinition = TOOLS[name];
    return !buys || kinds.includes(buys);
  });

/** The tools of a key that may submit `kinds` with `models`. */
export function listTools(models: ModelList, kinds: readonly JobKind[]): ListedTool[] {
  const limits = limitsFor(models);
  return toolNamesFor(kinds).map((name) => {
    const { description, input, gives, buys, readOnly = false }: ToolDefinition = TOOLS[name];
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
