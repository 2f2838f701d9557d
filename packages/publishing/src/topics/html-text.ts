import { Parser } from "htmlparser2";
import { cleanTitle } from "../render.ts";

const READ_CHARS = 20_000;

/** These part the words on either side of them. */
const BLOCK = /^(p|br|hr|div|center|li|dd|dt|h\d|tr|td|th|pre|blockquote|figcaption|section|article)$/;
/** These are tags even if nothing closes them, as when a summary was cut short. */
const INLINE = /^(a|b|i|u|em|strong|span|font|code|small|sub|sup|ul|ol|table|tbody|figure|img|wbr|\w+:\w+)$/;
const UNSEEN = /^(script|style|xml)$/;

/** A feed does not say whether a field is HTML or plain text, in which `Vec<String>` and `a<b` hold no tag. */
function withStrayBracketsEscaped(html: string): string {
  const closed = new Set(html.toLowerCase().match(/(?<=<\/)[\w:-]+/g));
  return html.slice(0, READ_CHARS).replace(/<([a-z][\w:-]*)([^<>]*>?)/gi, (whole, written: string, rest: string) => {
    const name = written.toLowerCase();
    const isBareTag = rest.trim() === ">" && (BLOCK.test(name) || INLINE.test(name));
    return closed.has(name) || isBareTag || /^\s+[\w:-]+=\S|=\s*["']|\/>$/.test(rest) ? whole : `&lt;${whole.slice(1)}`;
  });
}

/** The words that a browser would show, on one line. */
export function textOfHtml(html: string): string {
  let [text, isUnseen] = ["", false];
  const atTag =
    (opens: boolean) =>
    (name: string): void => {
      if (UNSEEN.test(name)) isUnseen = opens;
      if (BLOCK.test(name)) text += " ";
    };
  const parser = new Parser(
    { onopentag: atTag(true), onclosetag: atTag(false), ontext: (words) => void (text += isUnseen ? "" : words) },
    { recognizeSelfClosing: true },
  );
  parser.end(withStrayBracketsEscaped(html));
  return cleanTitle(text);
}
