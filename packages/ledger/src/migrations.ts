import type { Job, JobInput } from "./records.ts";

/**
 * Format 1 stored no recipe: a worker read these fields from the input, which has its defaults filled in. The migration
 * runs when such a job is read for assembly, so it holds for a restored backup too, and rewrites nothing.
 */
export const recipeOf = ({ recipe }: Job, input: JobInput): Record<string, unknown> =>
  recipe ?? { format: input.format, gapSeconds: input.gapSeconds, title: input.title };
