import { digitByDigit, isCounted, MEASURE, plainNumber, SPELL_NUMBERS } from "./mandarin-numbers.ts";
import { CURRENCIES, CURRENCY, UNIT, UNITS } from "./measures.ts";
import {
  CLOCK,
  DASH,
  DAY,
  END,
  GROUPED_DIGITS,
  inPlainForms,
  isInSum,
  isLocalPhone,
  MONTH,
  NUMBER,
  rises,
  START,
  valueOf,
  YEAR,
} from "./notation.ts";
import { pattern, type Place, rewrite, type Rule } from "./rewrite.ts";

const CODE_WORD =
  "(?:电话|手机|座机|热线|传真|分机|拨打|致电|号码|[编单账帐卡尾工学证房]号|验证码|密码|取件码|邮编|身份证|房间|QQ)";
const DAY_PART = "(?:[上中下]午|早上|晚上|凌晨)";
const SCALES: Partial<Record<string, string>> = { k: "千", K: "千", M: "百万" };
const SIGNS: Partial<Record<string, string>> = {
  "+": "加",
  "-": "减",
  "*": "乘",
  x: "乘",
  "×": "乘",
  "/": "除以",
  "÷": "除以",
  "=": "等于",
  "≈": "约等于",
  "≠": "不等于",
  "<": "小于",
  ">": "大于",
  "≤": "小于等于",
  "<=": "小于等于",
  "≥": "大于等于",
  ">=": "大于等于",
  "±": "正负",
  "~": "约",
};

const code = (text: string): string =>
  digitByDigit(text.replaceAll(/[() .-]+/g, " ").trim())
    .replace("+", "加")
    .replaceAll("*", "星");
const date = (year = "", month = "", day = ""): string => `${digitByDigit(year)}年${Number(month)}月${Number(day)}日`;
const sixtieths = (digits: string): string => (/^0[1-9]/.test(digits) ? "零" : "") + plainNumber(digits);
const withoutIdleZeros = (number: string): string => number.replace(/(\.\d*[1-9])0+$|\.0+$/, "$1");

function duration(clock: string): string {
  const parts = clock.match(/\d+/g) ?? [];
  const names = ["小时", "分", "秒"].slice(-parts.length);
  return parts.map((part, index) => (Number(part) ? `${Number(part)}${names[index]}` : "")).join("") || "0秒";
}

function isScore({ before, after }: Place): boolean {
  if (new RegExp(`${DAY_PART} ?$`).test(before)) return false;
  return (
    /(?:比分|比数|大分|比例尺?|比率|配比|战成|打成|战绩|领先|落后)(?:[是为：: ]|达到|来到|定格在){0,2}$/.test(before) ||
    /^ ?(?:的比[分例]|[获大险完小战取]胜|击败|战平|逼平|[惜不]敌|惜败|负于|领先|落后|[胜赢输])/.test(after)
  );
}

const DATES: Rule[] = [
  [pattern`(?<=${YEAR}[\-/.]\d\d?[\-/.]\d\d?)${DASH}(?=${YEAR}[\-/.]\d)`, () => "到"],
  [
    pattern`${START}(?<year>${YEAR})(?<mark>[\-/.])(?<month>${MONTH})\k<mark>(?<day>${DAY})(?!\d|[\-/.]\d)(?:T(?=\d)|[日号])?`,
    ({ year, month, day }) => date(year, month, day),
  ],
  [
    pattern`${START}(?<first>${DAY})/(?<second>${DAY})/(?<year>${YEAR})${END}`,
    ({ year, first, second }) => (Number(first) > 12 ? date(year, second, first) : date(year, first, second)),
  ],
  [
    pattern`${START}(?<year>(?:19|20)\d\d)[\-/](?<month>0[1-9]|1[0-2])(?![\d\-/]| ?(?:[学财]?年|赛季))月?`,
    ({ year = "", month }) => `${digitByDigit(year)}年${Number(month)}月`,
  ],
  [
    pattern`${START}(?<from>(?:19|20)\d\d)(?:${DASH}|/)(?<to>(?:19|20)?\d\d)${END}`,
    ({ from = "", to = "" }, { after }) =>
      isCounted(after) && !/^ ?年/.test(after) ? undefined : `${digitByDigit(from)}到${digitByDigit(to)}`,
  ],
  [pattern`(?<!\d)0(?=[1-9]月)|(?<=月)0(?=[1-9][日号])|(?<!\d)0(?=\d[点时])`, () => ""],
  [
    pattern`${START}(?<month>${MONTH})/(?<day>${DAY})(?=[日号])`,
    ({ month, day }) => `${Number(month)}月${Number(day)}`,
  ],
  [pattern`(?<![\d.])[05-9]0(?=后)`, (_, { match }) => digitByDigit(match)],
];

const CODES: Rule[] = [
  [
    pattern`(?<![\w.])(?:${GROUPED_DIGITS}|1[3-9]\d{9}(?<!00000)|\d{3,6}\*{3,10}\d{2,4})(?!\d)`,
    (_, { match }) => code(match),
  ],
  [
    pattern`(?<=${CODE_WORD}号?[是为]?[:：]? ?)\d{3,20}(?:[ \-]\d{3,8}){0,4}${END}`,
    (_, { match, after }) => (isCounted(after) ? undefined : code(match)),
  ],
  [
    pattern`${START}\d{3,4}-\d{4}${END}`,
    (_, { match, after }) => (isLocalPhone(match) && !isCounted(after) ? code(match) : undefined),
  ],
  [pattern`(?<![\d.])\d{3,4}(?=房间|室|次列车|航班)|(?<=(?<![A-Za-z])[A-Z]{1,2})\d{3,8}${END}`, readSerial],
  [
    pattern`(?<![\d.])\d{1,4}(?:\.\d{1,5}){2,5}${END}`,
    (_, { match }) => {
      const parts = match.split(".");
      const isAddress = parts.length === 4;
      return parts.map((part) => (isAddress || /^0|\d{3}/.test(part) ? digitByDigit : plainNumber)(part)).join("点");
    },
  ],
];

function readSerial(_: unknown, { match, after }: Place): string | undefined {
  return /^ ?[元块]/.test(after) ? undefined : code(match);
}

const TIMES: Rule[] = [
  [pattern`(?<=\d:\d\d(?: ?[AaPp][Mm])?)${DASH}(?=\d\d?:\d\d|${DAY_PART})`, () => "到"],
  [
    pattern`${START}${CLOCK}${END}(?: ?(?<half>[AaPp])\.?[Mm](?![A-Za-z])|分(?!钟))?`,
    ({ hour = "", minute = "", second = "00", half }, place) => {
      if (!half && isScore(place)) return;
      if (/(?:时长|用时|耗时|成绩)[是为：: ]?$/.test(place.before)) return duration(place.match);
      const said = !half || new RegExp(`${DAY_PART} ?$`).test(place.before);
      const dayPart = said ? "" : /a/i.test(half) ? "上午" : "下午";
      const minutes = minute === "00" && second === "00" ? "" : `${sixtieths(minute)}分`;
      const seconds = second === "00" ? "" : `${sixtieths(second)}秒`;
      return `${dayPart}${Number(hour) === 2 ? "两" : plainNumber(hour)}点${minutes}${seconds}`;
    },
  ],
  [pattern`(?<=\d):(?=\d)`, () => "比"],
];

const AMOUNTS: Rule[] = [
  [
    pattern`(?<![A-Za-z])(?<sign>${CURRENCY}) ?(?<minus>-)?(?<from>${NUMBER})(?:${DASH}(?:${CURRENCY})?(?<to>${NUMBER}))?(?<scale>[kKM](?![A-Za-z])|多?[百千万亿]{1,2})?(?<said>[美欧日港韩]?元|块钱?|英镑)?`,
    ({ sign = "", minus = "", from = "", to, scale = "", said }) => {
      const range = `${withoutIdleZeros(from)}${to ? `到${withoutIdleZeros(to)}` : ""}`;
      return `${minus}${range}${SCALES[scale] ?? scale}${said ?? CURRENCIES.get(sign)?.mandarin}`;
    },
  ],
  [pattern`(?<=\d) ?(?<sign>${CURRENCY})(?!\w)`, ({ sign = "" }) => CURRENCIES.get(sign)?.mandarin],
  [pattern`(?<=(?<![A-Za-z\d.])${NUMBER}) ?(?<unit>${UNIT})`, ({ unit = "" }) => UNITS.get(unit)?.mandarin],
  [
    pattern`/(?<=[\d万千] ?${MEASURE}{1,2}/)(?:(?<unit>${UNIT})|(?=${MEASURE}|月|日))`,
    ({ unit = "" }) => `每${UNITS.get(unit)?.mandarin ?? ""}`,
  ],
];

const RANGES: Rule[] = [
  [pattern`(?<=\d/\d\d?)${DASH}(?=\d\d?/\d)`, (_, place) => (isInSum(place) ? undefined : "到")],
  [
    pattern`${START}(?<from>${NUMBER})(?<dash>${DASH})(?<to>${NUMBER})(?!-\d)`,
    ({ from = "", dash = "", to = "" }, place) => {
      if (dash.includes("-") && isInSum(place)) return `${from}减${to}`;
      const isRange = rises(from, to) || dash.includes("~") || isCounted(place.after) || /^[%/]/.test(place.after);
      return `${from}${isRange && !isScore(place) ? "到" : "比"}${to}`;
    },
  ],
  // Here the first end is signed or carries its own unit: -5-3度, 3月4日-5日, 10%-20%.
  [pattern`(?<=\d(?:%|[月日号时]|${MEASURE}{1,2}(?:每${MEASURE})?))(?:[\-–—~]| [\-–—~] )(?=-?\d)`, () => "到"],
  [pattern`(?<=\d) ?~ ?(?=-?\d)|(?<=(?<!\w)-${NUMBER})[\-–—](?=-?\d)`, () => "到"],
  [pattern`(?<=(?:周|星期)[一二三四五六])${DASH}(?=周|星期)`, () => "到"],
];

const PARTS_AND_SIGNS: Rule[] = [
  [
    pattern`(?<![\w.,/])(?:(?<whole>\d{1,3}) )?(?<top>${NUMBER})/(?<bottom>${NUMBER})(?!/\d)`,
    ({ whole, top = "", bottom = "" }, place) => {
      const lead = whole ? `${whole}又` : "";
      if (isInSum(place) && !rises(top, bottom)) return;
      // A pair such as 24/7 or a blood pressure of 120/80 is not a fraction.
      if (valueOf(top) > Math.max(10, valueOf(bottom))) return place.match.replace("/", " ");
      return `${lead}${bottom}分之${top}`;
    },
  ],
  [
    pattern`(?<![\w)%])-(?=\d)`,
    (_, { before, after }) => {
      if (before.endsWith("零下")) return "";
      const isCold = /^[\d.]+(?:[到至]-?[\d.]+)? ?(?:[摄华]氏)?度(?!角)/.test(after);
      return isCold ? "零下" : "负";
    },
  ],
  [
    pattern`(?<![\d.])(?:(?<from>${NUMBER})[到至])?(?<number>${NUMBER}) ?(?<sign>[%‰])`,
    ({ from, number = "", sign }) => {
      const share = sign === "%" ? "百分之" : "千分之";
      return `${from ? `${share}${from}到` : ""}${share}${number}`;
    },
  ],
  [pattern`(?<=[\d)]) ?(?<sign>[+*x×÷]) ?(?=[\d(负百])`, ({ sign = "" }) => SIGNS[sign]],
  [
    pattern`(?<=[\d)]) ?(?<sign>[\-/]) ?(?=[\d(])`,
    ({ sign = "" }, place) => (isInSum(place) ? SIGNS[sign] : sign === "-" ? "杠" : " "),
  ],
  [
    pattern`(?<![\-=约])(?<sign>[<>]=?|[=±~]) ?(?=[\d负]|[百千]分之|零下)|[≈≠≤≥]`,
    ({ sign }, { match }) => SIGNS[sign ?? match],
  ],
  [pattern`(?<![\w+])\+(?=\d|[百千]分之)`, () => "正"],
  [pattern`(?<=\d)[²³]`, (_, { match }) => (match === "²" ? "的平方" : "的立方")],
  [pattern`(?<![\w#])(?:#|No\. ?)(?=\d)`, () => "第"],
  [pattern`(?<=\d)\+(?![\w+])`, () => "加"],
  // A tilde that is left only softens the tone, as in 你好~.
  [pattern`~`, () => " "],
];

/** The order matters: each rule takes the digits that it knows, and leaves the rest to those after it. */
const RULES = [...DATES, ...CODES, ...TIMES, ...AMOUNTS, ...RANGES, ...PARTS_AND_SIGNS, SPELL_NUMBERS];

/** Writes out numbers and their signs as a speaker of Mandarin says them. */
export function inMandarinWords(text: string): string {
  return rewrite(inPlainForms(text), RULES, digitByDigit);
}
