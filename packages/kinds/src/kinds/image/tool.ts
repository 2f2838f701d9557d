import { LIMITS } from "@onetake/contracts";
import { z } from "zod";
import type { Tool } from "../../kind.ts";
import { alsoAsText } from "../../tool-arguments.ts";

const edge = alsoAsText(z.int().min(1).max(16_384)).optional();

const input = z.object({
  prompt: z.string(),
  width: edge.describe("With height, or neither"),
  height: edge,
  model: z.string().optional(),
  title: z
    .string()
    .meta({ maxLength: LIMITS.titleChars })
    .optional()
    .describe("Typeset over the picture. Put words here, not in the prompt"),
  based_on: z
    .string()
    .optional()
    .describe("An earlier task_id. With the same prompt, its picture is kept, free, under a new title"),
});

export const tool: Tool<typeof input> = {
  name: "generate_image",
  description: "Make a picture from a prompt; gives its URL. Not for editing or reading images.",
  input,
  limits({ imageModels }) {
    const sizes = imageModels.map(({ sizes }) => sizes);
    const side = {
      minimum: Math.min(...sizes.map(({ min = 1 }) => min)),
      ...(sizes.every(({ max }) => max) && { maximum: Math.max(...sizes.map(({ max = 0 }) => max)) }),
    };
    return {
      prompt: { maxLength: Math.max(...imageModels.map(({ maxPromptChars }) => maxPromptChars)) },
      model: { enum: imageModels.map(({ id }) => id) },
      width: side,
      height: side,
    };
  },
  toRequest: ({ based_on, ...given }) => ({ ...given, basedOn: based_on }),
  words: {},
  gives: ["image_urls"],
  toResult: (outputs) => ({ image_urls: outputs.map(({ url }) => url) }),
};
