import { z } from "zod";
import { fromJsonText } from "./parse-json.ts";
import { ProblemDocument } from "./problems.ts";
import { Quote, Receipt } from "./receipt.ts";
import { BookFormat, ProseCast, RequestId } from "./requests.ts";
import { label } from "./text.ts";

/** Words of a manuscript that no voice will say. */
export const Unread = z.object({
  text: z.string(),
  reason: z.enum([
    "licence",
    "front matter",
    "contents",
    "note",
    "comment",
    "picture",
    "address",
    "code",
    "struck",
    "hidden",
    "ruby",
    "page number",
    "mark",
  ]),
});
export type Unread = z.infer<typeof Unread>;

const UnreadSum = z.object({
  reason: Unread.shape.reason,
  places: z.int(),
  chars: z.int(),
  examples: z.array(z.string()),
});
type UnreadSum = z.infer<typeof UnreadSum>;

const EXAMPLES = { count: 5, chars: 60 };

/** What is not read, by its reason, with the start of the first few places. */
export function sumUpUnread(unread: Unread[]): UnreadSum[] {
  const sums = new Map<string, UnreadSum>();
  for (const { text, reason } of unread) {
    const sum = sums.get(reason) ?? { reason, places: 0, chars: 0, examples: [] };
    sums.set(reason, Object.assign(sum, { places: sum.places + 1, chars: sum.chars + text.length }));
    if (sum.examples.length < EXAMPLES.count)
      sum.examples.push(text.length > EXAMPLES.chars ? `${text.slice(0, EXAMPLES.chars).toWellFormed()}…` : text);
  }
  return [...sums.values()];
}

/** How many turns each role has in these quotes. */
export function countLines(quotes: Pick<Quote, "turns">[]): { role: string; voiceId: string | null; lines: number }[] {
  const roles = new Map<string, ReturnType<typeof countLines>[number]>();
  for (const { role, voiceId } of quotes.flatMap(({ turns = [] }) => turns))
    roles.set(role, { role, voiceId, lines: (roles.get(role)?.lines ?? 0) + 1 });
  return [...roles.values()];
}

export const BookQuery = z.strictObject({
  name: label(255).describe("The file's name, which ends in .txt, .md, .docx or .epub"),
  encoding: label(40).optional().describe("For a text file that is not UTF-8"),
  voice: label(200).optional().describe("The narrator"),
  cast: z
    .preprocess(fromJsonText, ProseCast.extend({ quotes: ProseCast.shape.quotes.or(z.literal("")) }))
    .optional()
    .describe("As JSON: `quotes`, which is empty for none, and `characters`. Each overrides the file's front matter"),
  chapters: label(200).optional().describe("Only these, as in 1-3,7"),
  format: BookFormat.exclude(["wav"]).default("m4b"),
});
export type BookQuery = z.output<typeof BookQuery>;

const Offer = z.looseObject({ requestId: RequestId }).describe("Confirm it at POST /v1/admin/jobs");

const Standing = z.object({
  job: Receipt.pick({ id: true, status: true, stage: true, outputs: true })
    .optional()
    .describe("The job that has made it, or is making it"),
  offer: Offer.optional(),
});

export const BookPlan = z.object({
  title: z.string(),
  author: z.string().optional(),
  project: z.string(),
  voice: z.string(),
  ...ProseCast.shape,
  chapters: z.array(
    z.object({
      number: z.int(),
      title: z.string(),
      chars: z.int(),
      isChosen: z.boolean(),
      price: z.number().optional(),
      ...Standing.shape,
      refusal: ProblemDocument.optional(),
    }),
  ),
  cost: Quote.shape.cost,
  cast: z.array(z.object({ role: z.string(), voiceId: z.string().nullable(), lines: z.int() })),
  unread: z.array(UnreadSum),
  join: Standing.optional().describe("Once every chosen chapter has succeeded"),
  script: z.string().optional().describe("The file as a script, if it has roles and is short enough for an episode"),
});
export type BookPlan = z.infer<typeof BookPlan>;
