/** Finds the paragraphs among a text's lines. Only a line's neighbours decide, so an edit moves no edge elsewhere. */

/** The widths, in columns, at which editors and mail programs wrap. */
const WRAPPED = { least: 50, most: 125, slack: 7 };

const HAN = /[\p{sc=Han}\u3000-\u303f\uff00-\uff60]/gu;
const ENDS_SENTENCE = /[.!?…:。！？：～~—][\s"'”’」』)）\]】》*_]*$|["”」』】]$/;

const columnsOf = (line: string): number => line.length + (line.match(HAN)?.length ?? 0);
const indentOf = (line: string): number => line.length - line.trimStart().length;

/** `isHeading` keeps a chapter's title out of the paragraphs around it. */
export function paragraphsOf(text: string, isHeading: (line: string) => boolean): string[] {
  const paragraphs: string[] = [];
  let last = { line: "", runsOn: false };
  for (const line of text.split(/\r\n|[\n\r\f\u0085\u2028\u2029]/).map((each) => each.trimEnd())) {
    const words = line.trimStart();
    const isIndented = indentOf(line) > 0 && (indentOf(line) !== indentOf(last.line) || line.startsWith("\u3000"));
    const isJoined =
      last.runsOn && words !== "" && !isIndented && !(ENDS_SENTENCE.test(last.line.slice(-8)) && isHeading(words));
    if (isJoined) {
      const isTight = columnsOf(last.line.slice(-1) + words.charAt(0)) > 2;
      paragraphs.push(`${paragraphs.pop()}${isTight ? "" : " "}${words}`);
    } else if (words) paragraphs.push(words);

    const columns = columnsOf(line);
    const isFull = columns >= WRAPPED.least && columns <= WRAPPED.most && !(!isJoined && isHeading(words));
    // Inside a wrapped paragraph, a sentence may end where a full line does.
    const isAsFullAsLast = isJoined && Math.abs(columns - columnsOf(last.line)) <= WRAPPED.slack;
    last = { line, runsOn: isFull && (!ENDS_SENTENCE.test(line.slice(-8)) || isAsFullAsLast) };
  }
  return paragraphs;
}
