import { CardTheme, LIMITS } from "@onetake/contracts";
import { z } from "zod";
import type { Tool } from "../../kind.ts";
import { alsoAsText } from "../../tool-arguments.ts";

const edge = alsoAsText(z.int().min(LIMITS.cardEdge.least).max(LIMITS.cardEdge.most)).optional();

const input = z.object({
  text: z
    .string()
    .meta({ maxLength: LIMITS.cardsChars })
    .describe("Markdown: # title, then the body. --- begins a page"),
  theme: CardTheme.optional(),
  footer: z.string().optional(),
  width: edge,
  height: edge,
  background_prompt: z.string().optional().describe("Without it, the cards are free"),
  model: z.string().optional(),
});

export const tool: Tool<typeof input> = {
  name: "make_cards",
  description: "Set an article's exact words as a cover and pages, for social posts; gives their URLs.",
  input,
  limits: ({ imageModels }) => ({ model: imageModels.length > 0 ? { enum: imageModels.map(({ id }) => id) } : {} }),
  toRequest: ({ background_prompt: prompt, model, ...given }) => ({
    ...given,
    background: prompt ? { prompt, model } : undefined,
  }),
  words: { "background.prompt": "background_prompt", "background.model": "model" },
  gives: ["image_urls"],
  toResult: (outputs) => ({ image_urls: outputs.map(({ url }) => url) }),
};
