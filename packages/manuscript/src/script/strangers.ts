/** Where every role is in brackets, `Ingredients: flour` is text. This tells it from `Carl: Get out!`, a forgotten role. */
import { escapeRegExp } from "@onetake/contracts";
import type { Label } from "./labels.ts";

/** Words that lead into a sentence with a colon, and are nobody. One that is missing here can only cause a refusal. */
const LEAD_IN =
  /^(?:note|tip|hint|example|remember|warning|caution|important|question|answer|result|summary|update|translation|first|second|third|next|then|finally|(?:step|rule|part|chapter|day|lesson|tip) \w+|注意|提示|例如|比如|问题|答案|记住|首先|其次|最后|时间|地点|小结|小贴士)$/i;

const CAPITALISED_NAME = /^(?:\p{Lu}[\p{L}.'’-]+ ?){1,3}$/u;
const WHOLE_SENTENCE = /^["“]?\p{Lu}.*[.!?…]["”]?$/u;
const CHINESE_NAME = /^[小老阿]\p{sc=Han}$|(?:先生|女士|小姐|老师|医生|师傅|老板)$/u;

/** Each search reads the whole script, which may be nothing but such names. */
const MOST_SEARCHES = 100;

export function personTest(lines: { text: string }[]): (label: Label) => boolean {
  const script = lines.map(({ text }) => text).join("\n");
  let searches = 0;
  /** A name is spoken to or spoken of. In lower case, the same word is only a word. */
  function comesAgain(name: string): boolean {
    const word = escapeRegExp(name);
    const pattern = /\p{sc=Han}/u.test(name) ? word : `(?<![\\p{L}\\p{N}])${word}(?![\\p{L}\\p{N}])`;
    const found = searches++ < MOST_SEARCHES ? (script.match(new RegExp(pattern, "giu")) ?? []) : [];
    return name.length > 1 && found.filter((each) => !/^\p{Ll}/u.test(each)).length > 1;
  }
  return ({ name, directions, rest }) =>
    !LEAD_IN.test(name) &&
    (directions.length > 0 ||
      CHINESE_NAME.test(name) ||
      (CAPITALISED_NAME.test(name) && WHOLE_SENTENCE.test(rest)) ||
      comesAgain(name));
}
