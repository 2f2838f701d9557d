import { SetupError } from "@onetake/input";
import { readArticle } from "./formats/article.ts";

/** A list may show a thousand jobs, so only this much of each is read. */
const READ_CHARS = 600;

/** The title in a text's front matter or first heading, or else its first words without their marks. */
export function openingOf(text: string): string {
  const beginning = text.slice(0, READ_CHARS).toWellFormed();
  try {
    const { title, blocks } = readArticle(beginning);
    const shown = title?.kind === "heading" ? [title] : [title ?? [], blocks].flat();
    return shown.map(({ runs }) => runs.map((run) => run.text).join("")).join(" ") || beginning;
  } catch (error) {
    if (error instanceof SetupError) return beginning;
    throw error;
  }
}
