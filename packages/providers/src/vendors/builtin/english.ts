import { dateRules, TIMES } from "./english-dates.ts";
import { CURRENCIES, CURRENCY, type Name, UNIT, UNITS } from "./measures.ts";
import {
  DASH,
  END,
  GROUPED_DIGITS,
  inPlainForms,
  isInSum,
  isLocalPhone,
  NUMBER,
  rises,
  START,
  valueOf,
} from "./notation.ts";
import { pattern, rewrite, type Rule } from "./rewrite.ts";

const CODE_WORD = String.raw`\b(?:[Pp]hone|[Tt]el|[Ff]ax|[Dd]ial|[Cc]ode|PIN|ID|ZIP|[Zz]ip|[Ee]xt|[Ee]xtension|ending in|(?:[Oo]rder|[Aa]ccount|[Tt]racking|[Ss]erial|[Cc]ard|[Pp]hone|[Ff]light|ID) (?:number|[Nn]o\.|#))`;
const SCALE = String.raw`(?: (?:thousand|[mb]illion|trillion)|[kKmMBT]|bn)\b`;
const PERIOD = String.raw`(?:hour|day|night|week|month|year|person|user|minute|second)\b`;
const SINGLE_MEASURE = /^ (?:cup|teaspoon|tablespoon|pound|mile|liter|litre|kilogram)\b/;
const SCALES: Partial<Record<string, string>> = {
  k: " thousand",
  m: " million",
  b: " billion",
  bn: " billion",
  t: " trillion",
};
const SIGNS: Partial<Record<string, string>> = {
  "*": "times",
  x: "by",
  "<": "less than",
  ">": "greater than",
  "<=": "at most",
  "≤": "at most",
  ">=": "at least",
  "≥": "at least",
  "~": "about",
  "≈": "about",
  "#": "number",
  "No.": "number",
};

const count = (number: string, { one, many }: Name): string => `${number} ${number === "1" ? one : many}`;

/** Single digits, with a pause after each group. */
function code(text: string): string {
  const groups = (text.match(/\d+/g) ?? []).map((group) => [...group].join(" "));
  return `${text.startsWith("+") ? "plus " : ""}${groups.join(", ")}`;
}

function price(number: string, currency: Name): string {
  const [whole = "", decimals = ""] = number.split(".");
  if (!Number(decimals)) return count(whole, currency);
  if (!currency.change || decimals.length > 2) return count(number, currency);
  const cents = Number(decimals.padEnd(2, "0"));
  const change = `${cents} ${currency.change[cents === 1 ? 0 : 1]}`;
  return valueOf(whole) ? `${count(whole, currency)} and ${change}` : change;
}

/** The parts that people name. Any other is read with "over". */
const PARTS: Partial<Record<number, string>> = {
  2: "half",
  3: "third",
  4: "quarter",
  5: "fifth",
  6: "sixth",
  7: "seventh",
  8: "eighth",
  9: "ninth",
  10: "tenth",
  16: "sixteenth",
  100: "hundredth",
};

const CODES: Rule[] = [
  [pattern`(?<![\w.$£€¥])${GROUPED_DIGITS}(?!\d)`, (_, { match }) => code(match)],
  [
    pattern`(?=\d)(?:(?<=${CODE_WORD}(?: is|[.:])? ?)\d{3,20}(?:-\d{3,8})?|(?<=\b[Cc]all )(?:911|999|112|\d{5,12}))(?![\w]|[.,]\d)`,
    (_, { match }) => code(match),
  ],
  [pattern`(?<![$£€¥])${START}\d{3,4}-\d{4}${END}`, (_, { match }) => (isLocalPhone(match) ? code(match) : undefined)],
  // A long number with no commas is a code, unless it is round.
  [pattern`(?<![$£€¥])${START}\d{9,40}(?<!0000)${END}`, (_, { match }) => code(match)],
  [
    pattern`(?<![\d.])\d{1,4}(?:\.\d{1,5}){2,5}${END}|(?<=\bv|\b[Vv]ersion )\d{1,4}\.\d{1,3}${END}`,
    (_, { match }) => match.replaceAll(".", match.split(".").length === 4 ? " dot " : " point "),
  ],
];

const RANGES: Rule[] = [
  [pattern`(?<=\d/\d\d?)${DASH}(?=\d\d?/\d)`, (_, place) => (isInSum(place) ? undefined : " to ")],
  [
    pattern`${START}(?<from>${NUMBER})(?<dash>${DASH})(?<to>${NUMBER})(?!-\d)`,
    ({ from, dash = "", to }, place) => {
      if (dash.includes("-") && isInSum(place)) return `${from} minus ${to}`;
      return place.match === "50-50" ? "50 50" : `${from} to ${to}`;
    },
  ],
  [pattern`(?<=\d(?:%|°[CF]?|st|nd|rd|th|[kcm]?m|[km]?g))${DASH}(?=-?\d)|(?<=\d) ?[–~] ?(?=-\d)`, () => " to "],
];

const MONEY: Rule[] = [
  [pattern`(?<![\w])-(?=${CURRENCY}\d)`, () => "minus "],
  [
    pattern`(?<![A-Za-z])(?<sign>${CURRENCY}) ?(?<minus>-)?(?<from>${NUMBER}|\.\d\d)(?:(?<first>${SCALE})?${DASH}(?:${CURRENCY})?(?<to>${NUMBER}))?(?<scale>${SCALE})?(?: dollars\b)?`,
    ({ sign = "", minus, from = "", first = "", to, scale = "" }, { before, after }) => {
      const currency = CURRENCIES.get(sign);
      if (!currency) return;
      const scaled = (number: string, word: string): string => `${number}${SCALES[word.toLowerCase()] ?? word}`;
      // The dash in "$20 - 5 seats left" is a pause.
      if (to && !first && !scale && !rises(from, to)) return `${price(from, currency)}, ${to}`;
      // An amount that describes a thing has no plural: a 5 dollar bill.
      const describes = /\ban? $/i.test(before) && /^ [a-z]/.test(after);
      const name = describes ? { ...currency, many: currency.one } : currency;
      const last = scale ? `${scaled(to ?? from, scale)} ${name.many}` : price(to ?? from, name);
      const start = /\.\d/.test(from) && !scale ? price(from, currency) : scaled(from, first);
      return `${minus ? "minus " : ""}${to ? `${start} to ` : ""}${last}`;
    },
  ],
  [
    pattern`${START}(?<number>${NUMBER}) ?(?<sign>${CURRENCY})(?!\w)`,
    ({ number = "", sign = "" }) => {
      const currency = CURRENCIES.get(sign);
      return currency && price(number, currency);
    },
  ],
];

const AMOUNTS: Rule[] = [
  [
    pattern`(?<![\w.,/])(?<number>${NUMBER}|\d/\d)(?<gap> ?)(?<symbol>${UNIT})(?!['’]\w|-[A-Za-z]{1,20}\d)`,
    ({ number = "", gap, symbol = "" }, { before, after }) => {
      const unit = UNITS.get(symbol);
      // The 90s are a decade, and 5 W Main Street is a place.
      if (!unit || (symbol === "s" && !gap && /^\d{1,3}0$/.test(number))) return;
      if (/^[A-Z]$/.test(symbol) && /^\.? [A-Z\d]/.test(after) && gap) return;
      if (symbol === "m" && /^ (?:people|users|views|viewers|copies|dollars)\b/.test(after)) return `${number} million`;
      if (number.includes("/")) return `${number} ${unit.one}`;
      return /\ban? $/i.test(before) ? `${number} ${unit.one}` : count(number, unit);
    },
  ],
  [
    pattern`/(?<=\d(?: [A-Za-z]{1,12}){1,3}/)(?:(?<symbol>${UNIT})|(?<short>mo|yr)\b|(?=${PERIOD}))`,
    ({ symbol = "", short }) => ` per ${UNITS.get(symbol)?.one ?? (short ? (short === "mo" ? "month" : "year") : "")}`,
  ],
  [
    pattern`(?<![\w.,/])(?:(?<whole>\d{1,3})[ \-])?(?<top>${NUMBER})/(?<bottom>${NUMBER})(?![\w]|/\d)`,
    ({ whole, top = "", bottom = "" }, place) => {
      const lead = whole ? `${whole} ` : "";
      if (/^(?:24\/7|50\/50|20\/20|9\/11)$/.test(place.match)) return `${top} ${bottom}`;
      const isRating = /\b(?:rated?|scored?|rating|page|step|g[ai]ve it)(?: is| of|:)? (?:an? )?$/i.test(place.before);
      if (isRating || top === bottom || (top.includes(".") && rises(top, bottom)))
        return `${lead}${top} out of ${bottom}`;
      if (!rises(top, bottom) || !(bottom in PARTS)) return `${lead}${top} over ${bottom}`;
      const part = `${PARTS[Number(bottom)]}${top === "1" ? "" : "s"}`;
      if (whole) return `${whole} and ${top === "1" && bottom !== "8" ? "a" : top} ${part}`;
      return `${top} ${part}${SINGLE_MEASURE.test(place.after) ? " of a" : ""}`;
    },
  ],
  [pattern`(?<![\w.])(?<feet>\d)['′] ?(?<inches>\d\d?)["″]`, ({ feet, inches }) => `${feet} foot ${inches}`],
];

const SIGN_RULES: Rule[] = [
  [pattern`(?<=[\d)]) ?- ?(?=\d)`, (_, place) => (isInSum(place) ? " minus " : undefined)],
  [pattern`(?<=^|[\s(=])-(?=\.?\d)`, () => "minus "],
  [pattern`(?<=^|\s)\.(?=\d)`, () => "point "],
  [pattern`(?<=[\d)])(?<!\b0) ?(?<sign>[*x]) ?(?=[\d(])`, ({ sign = "" }) => ` ${SIGNS[sign]} `],
  [pattern`(?<![\-=])(?<sign>[<>]=?|[≤≥≈]|(?<!\w)~) ?(?=\d)`, ({ sign = "" }) => ` ${SIGNS[sign]} `],
  [pattern`(?<!\w)(?<sign>#|No\.) ?(?=\d{1,5}\b)`, ({ sign = "" }) => `${SIGNS[sign]} `],
  [pattern`(?<=\d)[²³]`, (_, { match }) => (match === "²" ? " squared" : " cubed")],
  [pattern`(?<=\d)‰`, () => " per thousand"],
];

/** The order matters: each rule takes the digits that it knows, and leaves the rest to those after it. */
const AFTER_DATES = [...CODES, ...TIMES, ...MONEY, ...RANGES, ...AMOUNTS, ...SIGN_RULES];
const AMERICAN = [...dateRules(true), ...AFTER_DATES];
const BRITISH = [...dateRules(false), ...AFTER_DATES];

/** Rewrites what eSpeak NG's English reads wrongly. Plain numbers stay digits, which it reads well. */
export function inEnglishWords(text: string, { monthFirst }: { monthFirst: boolean }): string {
  const narrow = inPlainForms(text).replace(/[，：；！？]/g, (mark) => `${mark.normalize("NFKC")} `);
  return rewrite(narrow, monthFirst ? AMERICAN : BRITISH);
}
