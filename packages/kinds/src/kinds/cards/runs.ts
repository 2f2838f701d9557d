/** Gives an article's words their inks and faces. */
import { printable, Problem } from "@onetake/contracts";
import type { ArticleBlock, Run } from "@onetake/manuscript";
import { type CardRun, keepChineseWordsWhole, undrawnCharacters } from "@onetake/media";
import type { Theme } from "./themes.ts";

const LONGEST_HEADING = 300;

export const hasChinese = (text: string): boolean => /[\p{sc=Han}\p{sc=Hiragana}]/u.test(text);

export const refusal = (line: number, words: string): Problem => Problem.ofField("text", `line ${line} ${words}`);

function runOf({ text, isStrong, isEmphasised, isStruck, isCode }: Run, colour: string, { accent }: Theme): CardRun {
  // Chinese has no italics.
  const isUnderlined = isEmphasised && hasChinese(text);
  const face = isCode ? "code" : undefined;
  return {
    text,
    colour: isStrong || isCode ? accent : colour,
    face,
    isBold: isStrong,
    isItalic: isEmphasised && !isUnderlined,
    isUnderlined,
    isStruck,
  };
}

export function runsOf({ kind, line, runs, nesting }: ArticleBlock, theme: Theme): CardRun[] {
  const text = runs.map((run) => run.text).join("");
  if (kind === "heading" && text.length > LONGEST_HEADING) throw refusal(line, "is too long for a heading; shorten it");
  const undrawn = undrawnCharacters(text);
  if (undrawn[0]) {
    const linesAbove = text.normalize("NFC").split(undrawn[0])[0]?.match(/\n/g)?.length ?? 0;
    throw refusal(
      line + linesAbove + Number(kind === "code"),
      `has characters that the cards' fonts lack; remove ${printable(undrawn.join(" "))}`,
    );
  }
  const quotes = hasChinese(text) ? /((?<=[a-z])’(?=[a-z]))/i : /([‘’“”…])/;
  return runs.flatMap((given) => {
    const plain = given.text
      .normalize("NFC")
      .replaceAll("\t", "    ")
      .replace(/[^\S\n\u00a0\u3000]/g, " ");
    if (kind === "code") return { text: plain, colour: theme.ink, face: "code" };
    const run = runOf(
      { ...given, text: kind === "heading" ? keepChineseWordsWhole(plain) : plain },
      nesting.includes("quotation") ? theme.softInk : theme.ink,
      theme,
    );
    run.isBold ||= kind === "heading";
    return run.text
      .split(quotes)
      .flatMap((text, at): CardRun[] => (text ? [{ ...run, text, face: at % 2 ? "latin" : run.face }] : []));
  });
}
