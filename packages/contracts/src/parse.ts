import type { z } from "zod";
import { type FieldError, Problem } from "./problems.ts";

/** Enough to mend a request by, and a bound on what a body of nothing but mistakes gets back. */
const MAX_ERRORS = 20;

const TYPE_NAMES: Record<string, string> = {
  string: "a string",
  number: "a number",
  int: "a whole number",
  boolean: "true or false",
  object: "an object",
  record: "an object",
  array: "a list",
};

/** zod's issues in words that follow a field's name and say what would pass. */
const plainWords: z.core.$ZodErrorMap = (issue) => {
  switch (issue.code) {
    case "invalid_type":
      if (issue.input === undefined) return "is required";
      return `must be ${TYPE_NAMES[issue.expected] ?? issue.expected}${issue.input === null ? "; if it is optional, leave it out" : ""}`;
    case "invalid_value":
      return `must be one of: ${issue.values.join(", ")}`;
    case "too_small":
      if (issue.origin === "string") return "must not be empty";
      if (issue.origin === "array") return `must hold at least ${issue.minimum}`;
      return `must be ${issue.inclusive ? "at least" : "above"} ${issue.minimum}`;
    case "too_big":
      return `must ${issue.origin === "number" || issue.origin === "int" ? "be" : "have a length of"} at most ${issue.maximum}`;
    case "invalid_key":
      return issue.issues[0]?.message;
    case "unrecognized_keys": {
      const known = Object.keys((issue.inst as z.ZodObject).shape);
      return `is not a known field; ${known.length > 0 ? `use ${known.join(", ")}` : "remove it"}`;
    }
    default:
      return undefined;
  }
};

export function check<S extends z.ZodType>(
  schema: S,
  value: unknown,
): { data: z.output<S>; errors?: undefined } | { errors: FieldError[] } {
  // zod is slower with an error map, even when it finds no error.
  const quick = schema.safeParse(value);
  const result = quick.success ? quick : schema.safeParse(value, { error: plainWords });
  if (result.success) return { data: result.data };
  const errors = result.error.issues.slice(0, MAX_ERRORS).flatMap((issue) => {
    const paths = issue.code === "unrecognized_keys" ? issue.keys.map((key) => [...issue.path, key]) : [issue.path];
    const reason = issue.code === "custom" ? (issue.params as Pick<FieldError, "reason"> | undefined) : undefined;
    return paths.map((path) => ({ path: path.join(".").slice(0, 200), message: issue.message, ...reason }));
  });
  return { errors: errors.slice(0, MAX_ERRORS) };
}

/** Throws an `invalid_request` problem that names each bad field. */
export function parse<S extends z.ZodType>(schema: S, value: unknown): z.output<S> {
  const result = check(schema, value);
  if (result.errors) throw Problem.ofFields(result.errors);
  return result.data;
}
