import { CLOCK, DASH, DAY, END, MONTH, START, YEAR } from "./notation.ts";
import { anyOf, pattern, type Rule } from "./rewrite.ts";

const MONTHS = "January February March April May June July August September October November December".split(" ");
const MONTH_NAME = String.raw`(?:${anyOf(MONTHS)}\b|${anyOf([...MONTHS.map((month) => month.slice(0, 3)), "Sept"])}\b)`;
const HALF_OF_DAY = String.raw`(?: ?[AaPp]\.?[Mm]\b)`;
const BEFORE_YEAR = String.raw`(?:\b(?:[Ii]n|[Ss]ince|[Uu]ntil|[Bb]efore|[Aa]fter|[Bb]y|[Ff]rom|year|early|late|circa|${MONTH_NAME}(?: \d\d?(?:st|nd|rd|th))?,?)|©) `;

const ENDINGS: Partial<Record<string, string>> = { one: "st", two: "nd", few: "rd" };
const ORDINALS = new Intl.PluralRules("en", { type: "ordinal" });

/** eSpeak NG reads 4th rightly, so only the ending is added. */
const ordinal = (digits: string): string => `${Number(digits)}${ENDINGS[ORDINALS.select(Number(digits))] ?? "th"}`;

const twoDigits = (digits: string): string => digits.replace(/^0/, "oh ");
const fullMonth = (name: string): string => MONTHS.find((month) => month.startsWith(name)) ?? name;

function year(digits: string): string {
  if (digits.length < 4) return twoDigits(digits);
  if (/^\d00\d$/.test(digits)) return digits;
  return `${digits.slice(0, 2)} ${digits.endsWith("00") ? "hundred" : twoDigits(digits.slice(2))}`;
}

function date(digits = "", month = "", day = ""): string | undefined {
  const name = MONTHS[Number(month) - 1];
  return name && `${name} ${ordinal(day)}, ${year(digits)}`;
}

/** `monthFirst` says whether 03/04/2026 is in March, as it is in America. */
export const dateRules = (monthFirst: boolean): Rule[] => [
  [pattern`(?<=${YEAR}[\-/.]\d\d?[\-/.]\d\d?)${DASH}(?=${YEAR}[\-/.]\d)`, () => " to "],
  [
    pattern`${START}(?<year>${YEAR})(?<mark>[\-/.])(?<month>${MONTH})\k<mark>(?<day>${DAY})(?!\d|[\-/.]\d)(?<time>T(?=\d))?`,
    ({ year, month, day, time }) => `${date(year, month, day)}${time ? " at " : ""}`,
  ],
  [
    pattern`${START}(?<first>${DAY})(?<mark>[\-/.])(?<second>${DAY})\k<mark>(?<year>${YEAR}|(?<=/)\d\d)${END}`,
    ({ year, first, second }) => {
      const [american, british] = [date(year, first, second), date(year, second, first)];
      return monthFirst ? (american ?? british) : (british ?? american);
    },
  ],
  [
    pattern`\b(?<month>${MONTH_NAME})(?:(?<=\b\w{3,4})(?<!May|June|July)\.)? (?<day>${DAY})(?:${DASH}(?<last>${DAY}))?(?![\w%]|[.,:/]\d)`,
    ({ month = "", day = "", last }) => `${fullMonth(month)} ${ordinal(day)}${last ? ` to ${ordinal(last)}` : ""}`,
  ],
  [
    pattern`${START}(?<day>${DAY})(?:${DASH}(?<last>${DAY}))? (?<month>${MONTH_NAME})`,
    ({ month = "", day = "", last }, { before }) =>
      `${/\bthe $/i.test(before) ? "" : "the "}${ordinal(day)}${last ? ` to ${ordinal(last)}` : ""} of ${fullMonth(month)}`,
  ],
  [
    pattern`(?<![$£€¥])${START}(?<from>(?:1[5-9]|20)\d\d)(?:${DASH}|/| to | and )(?<to>${YEAR}|(?<! )\d\d)(?![\w\-]|[.,]\d)`,
    ({ from = "", to = "" }, { match }) => {
      const month = to.length === 2 && to <= from.slice(2) ? MONTHS[Number(to) - 1] : undefined;
      if (month) return `${month} ${year(from)}`;
      return `${year(from)} ${match.includes("and") ? "and" : "to"} ${year(to)}`;
    },
  ],
  [
    pattern`(?<=\b(?:[Oo]n|[Dd]ue) )(?<first>${DAY})/(?<second>${DAY})(?![\w/]| (?:of|an?)\b)`,
    ({ first = "", second = "" }) => {
      const [month, day] =
        Number(second) > 12 || (monthFirst && Number(first) <= 12) ? [first, second] : [second, first];
      const name = MONTHS[Number(month) - 1];
      return name && `${name} ${ordinal(day)}`;
    },
  ],
  [pattern`(?<=\d0s)${DASH}(?=\d{1,3}0s)`, () => " to "],
  [pattern`${START}(?<decade>(?:1\d|20)\d0)['’]?s\b`, ({ decade = "" }) => `${year(decade)}s`],
  [
    pattern`(?=\d)(?:(?<=${BEFORE_YEAR})${YEAR}|(?<=\b(?:[Tt]he|of|was|is) |\()(?:19|20)\d\d)(?![\w%]|[.,\-]\d)`,
    (_, { match }) => year(match),
  ],
];

export const TIMES: Rule[] = [
  [pattern`(?<=${START}\d\d?)\.(?=[0-5]\d${HALF_OF_DAY})`, () => ":"],
  [pattern`(?<=\d:\d\d|\d${HALF_OF_DAY}\.?)${DASH}(?=\d\d?(?::\d\d|${HALF_OF_DAY}))`, () => " to "],
  [pattern`(?<=${START}\d\d?)${DASH}(?=\d\d?(?::\d\d|${HALF_OF_DAY}))`, () => " to "],
  [
    pattern`${START}${CLOCK}${END}(?<half>${HALF_OF_DAY})?`,
    ({ hour = "", minute = "", second = "00", half }, { before, after }) => {
      if (/\b(?:ratio|scale|odds|score)(?: of| is| was|:)? $/i.test(before) || /^ (?:ratio|scale)/.test(after)) return;
      const hours = Number(hour);
      const isTwelveHour = hours >= 1 && hours <= 12;
      const onTheHour =
        half || /^ (?:o['’]clock|noon|midnight)/.test(after) ? "" : isTwelveHour ? " o'clock" : " hundred";
      const minutes = minute === "00" ? onTheHour : ` ${twoDigits(minute)}`;
      const seconds = second === "00" ? "" : ` and ${Number(second)} second${second === "01" ? "" : "s"}`;
      if (hours % 24 === 0 && minute === "00" && !seconds && !half) return "midnight";
      return `${hours}${minutes}${half ? ` ${half.trim()}` : ""}${seconds}`;
    },
  ],
  [pattern`(?<=${START}\d{1,4}(?:\.\d\d?)?):(?=\d)`, () => " to "],
];
