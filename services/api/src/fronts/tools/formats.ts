import type { ListedTool } from "@onetake/contracts";

const json = (schema: object): object => ({ content: { "application/json": { schema } } });

/** The tool list in each shape that a model API or a workflow builder imports. */
export const TOOL_FORMATS = {
  openai: (tools) => ({
    tools: tools.map(({ name, description, inputSchema: parameters }) => ({
      type: "function",
      function: { name, description, parameters },
    })),
  }),
  anthropic: (tools) => ({
    tools: tools.map(({ name, description, inputSchema }) => ({ name, description, input_schema: inputSchema })),
  }),
  mcp: (tools) => ({ tools }),
  // 3.0, because workflow builders' importers are older than 3.1.
  openapi: (tools, { url, version }) => ({
    openapi: "3.0.3",
    info: { title: "Onetake", description: "Speech and image generation", version },
    servers: [{ url }],
    security: [{ bearer: [] }],
    components: { securitySchemes: { bearer: { type: "http", scheme: "bearer" } } },
    paths: Object.fromEntries(
      tools.map(({ name, description, inputSchema, outputSchema }) => {
        const responses = { 200: { description: "The result", ...json(outputSchema) } };
        return [
          `/v1/tools/${name}`,
          { post: { operationId: name, summary: description, description, requestBody: json(inputSchema), responses } },
        ];
      }),
    ),
  }),
} satisfies Record<string, (tools: ListedTool[], service: { url: string; version: string }) => object>;
