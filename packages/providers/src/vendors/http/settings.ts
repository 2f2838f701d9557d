import { FAILURE_KINDS } from "@onetake/contracts";
import { z } from "zod";
import { Headers, SPEECH_LIMITS, TEXT_LIMITS } from "../../templates/rules.ts";

const Path = z.string().regex(/^\/[^\s#]*$/, "must begin with /, and have no spaces");
const Field = z.string().min(1).describe("A field of the JSON reply, as in data.audio or images");
const Scalar = z.union([z.string(), z.number(), z.boolean()]);
const oneOrMore = <S extends z.ZodType>(schema: S, what: string): z.ZodType<z.output<S>[]> =>
  z
    .union([schema, z.array(schema)], `must be ${what}, or a list of them`)
    .transform((given) => [given].flat() as z.output<S>[]);

const Result = z
  .strictObject({
    base64: Field.optional(),
    url: Field.optional(),
    pcm: z.int().min(8_000).max(192_000).optional().describe("The rate of bare 16-bit mono samples"),
  })
  .refine(({ url, base64, pcm }) => !url || !(base64 ?? pcm), "may have url, or else base64 and pcm");
export type Result = z.output<typeof Result>;

const Request = z.strictObject({
  method: z.enum(["POST", "GET"]).default("POST"),
  path: Path,
  headers: Headers.optional(),
  json: z.union([z.record(z.string(), z.unknown()), z.array(z.unknown())], "must be an object or a list").optional(),
  form: z.record(z.string(), z.unknown()).optional(),
  xml: z.string().optional(),
  result: Result.optional().describe("Where the file is. By default, it is the reply's body"),
});
export type Request = z.output<typeof Request>;

const ErrorRule = z
  .strictObject({
    status: oneOrMore(z.int().min(200).max(599), "a number such as 500").optional(),
    field: Field.optional(),
    equals: oneOrMore(Scalar, "a value").optional(),
    kind: z.enum(FAILURE_KINDS),
  })
  .refine(({ field, equals }) => !field === !equals, "must have both field and equals, or neither")
  .refine(({ status, field }) => status ?? field, "must have a status or a field");
export type ErrorRule = z.output<typeof ErrorRule>;

export const Settings = z.strictObject({
  headers: Headers.optional(),
  health: Path.optional().describe("A route that is free, for onetake doctor"),
  errors: z.array(ErrorRule).default([]).describe("The first rule that fits a reply names its kind of failure"),
  speech: Request.extend(SPEECH_LIMITS).optional(),
  image: Request.extend(TEXT_LIMITS).optional(),
});
