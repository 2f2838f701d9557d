/** The settings in a file's front matter. Other programs keep theirs there too, and those are passed over. */
import { FrontMatter, label } from "@onetake/contracts";
import { z } from "zod";

const isMap = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value);

const OTHER_NAMES = new Map(
  Object.entries({ 书名: "title", 标题: "title", 作者: "author", authors: "author", 音色: "voice" }),
);

/** Blogs and editors use these names too, with values that ours cannot have. */
const IS_OURS: Record<string, (value: unknown) => boolean> = {
  tags: isMap,
  tag: isMap,
  characters: isMap,
  character: isMap,
  quotes: (value) => typeof value === "string",
  quote: () => false,
  projects: () => false,
  subtitle: (value) => value === "srt" || value === "vtt",
  cover: (value) => typeof value === "string" && !/^https?:/i.test(value),
};

/** Whether one letter added, dropped or changed, or two swapped, would make the name ours. */
function isSlipFor(ours: string, name: string): boolean {
  const withOneDropped = (word: string): string[] => [
    word,
    ...[...word].map((_, at) => word.slice(0, at) + word.slice(at + 1)),
  ];
  return (
    ours.length > 5 && name.length < 20 && withOneDropped(name).some((each) => withOneDropped(ours).includes(each))
  );
}

/** A name that looks like a slip for one of ours stays, to be refused. */
const onlyOurs =
  ({ shape }: z.ZodObject) =>
  (settings: unknown): unknown => {
    if (!isMap(settings)) return settings;
    const ours = Object.keys(shape);
    const entries = Object.entries(settings).flatMap(([given, value]) => {
      const name = OTHER_NAMES.get(given.toLowerCase()) ?? given.toLowerCase();
      const exact = ours.find((each) => each.toLowerCase() === name);
      const isNear = ours.some((each) => each.toLowerCase().startsWith(name) || isSlipFor(each.toLowerCase(), name));
      const isOurs = value !== null && (Object.hasOwn(IS_OURS, name) ? IS_OURS[name]?.(value) : isNear);
      return isOurs ? [[exact ?? given, value]] : [];
    });
    return Object.fromEntries(entries);
  };

export const ScriptSettings = z.preprocess(onlyOurs(FrontMatter), FrontMatter);

const name = label(200).optional();
const OfArticle = z.object({ title: name });
export const ArticleSettings = z.preprocess(onlyOurs(OfArticle), OfArticle);

const Person = z.union([
  z.string(),
  z.number().transform(String),
  z.object({ name: z.string() }).transform(({ name }) => name),
]);
const authors = z.preprocess(
  (value) =>
    z
      .array(Person)
      .safeParse([value ?? []].flat())
      .data?.join(", ") || undefined,
  label(1_000).optional(),
);

// Other programs write `emotion` and `instructions` too, and taking theirs would have a whole book bought again.
const OfBook = FrontMatter.omit({ emotion: true, instructions: true }).extend({
  voice: name,
  title: name,
  author: authors,
});

export const BookSettings = z
  .preprocess(onlyOurs(OfBook), OfBook)
  .refine(({ voices = {} }) => Object.keys(voices).length <= 1, {
    path: ["voices"],
    message: "may name only the narrator; give the others under characters",
  })
  .transform(({ voices = {}, ...settings }) => ({ voice: Object.values(voices)[0] ?? undefined, ...settings }));
export type BookSettings = z.output<typeof BookSettings>;
