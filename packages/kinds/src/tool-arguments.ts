import { fromJsonText } from "@onetake/contracts";
import { z } from "zod";

/** Workflow builders send numbers and objects as text. */
export function alsoAsText<S extends z.ZodType>(schema: S): z.ZodType<z.output<S>> {
  return z.preprocess(fromJsonText, schema);
}

export const reuseOfSpeech = alsoAsText(z.boolean())
  .optional()
  .describe("Words recorded before are free. false buys a new reading");
