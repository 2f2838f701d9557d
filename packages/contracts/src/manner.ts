import { z } from "zod";
import { LIMITS } from "./limits.ts";
import { isSpeakable, label, visibleText } from "./text.ts";

/** How a text is to be said. Speech and dialogue requests, the OpenAI front, the commands and sheets all take these. */
export const Manner = z.object({
  speed: z.number().min(0.25).max(4).default(1).describe("A multiple of the voice's own speed"),
  emotion: label(40).optional().describe("One of the voice's `delivery.emotions` in GET /v1/models"),
  instructions: visibleText(LIMITS.instructionChars).optional().describe("In words, for a voice that takes them"),
  pronunciations: z
    .record(
      label(LIMITS.pronunciationChars),
      label(LIMITS.pronunciationChars).refine(isSpeakable, "has only punctuation; write how the word is said"),
    )
    .refine(
      (entries) => Object.keys(entries).length <= LIMITS.pronunciations,
      `has more than ${LIMITS.pronunciations} words; leave out those that the text does not use`,
    )
    .optional()
    .describe("From a word to how it is said"),
});
export type Manner = z.output<typeof Manner>;

/** What a voice's provider does by itself. Onetake applies any other `speed`, and `pronunciations`, for it. */
export const MannerSupport = z.object({
  speed: z.object({ min: z.number(), max: z.number() }).nullable().default(null),
  emotions: z.array(z.string()).default([]),
  instructions: z.boolean().default(false),
  pronunciations: z.boolean().default(false),
});
export type MannerSupport = z.output<typeof MannerSupport>;
