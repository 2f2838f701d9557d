import { z } from "zod";
import { SPEECH_LIMITS, TEXT_LIMITS } from "../../templates/rules.ts";

const Argument = z.union(
  [z.string(), z.number().transform(String)],
  'must be a string. Put a placeholder in quotes, as in "{{text}}"',
);

const Command = z.strictObject({
  run: z.array(Argument, "must be a list of the program and its arguments, since there is no shell").min(1),
  stdin: z.string('must be a string in quotes, such as "{{text}}"').optional(),
  result: z.strictObject({ pcm: z.int().min(8_000).max(192_000) }).optional(),
});
export type Command = z.output<typeof Command>;

export const Settings = z.strictObject({
  env: z
    .array(z.string().regex(/^[A-Za-z_]\w*$/, "must be the name of a variable, and not its value"))
    .default([])
    .describe("The variables that the program gets besides the usual ones"),
  speech: Command.extend(SPEECH_LIMITS).optional(),
  image: Command.omit({ result: true }).extend(TEXT_LIMITS).optional(),
});
