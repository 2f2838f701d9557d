import chinese from "nzh/cn";
import { pattern, type Place, type Rule } from "./rewrite.ts";

const DIGITS = "零一二三四五六七八九";

/** From this many digits on, a number that has no commas, is not round and counts nothing is a phone or order number. */
const LONG_NUMBER = 9;

/** No one has words for an amount with more digits than this. */
const LONGEST_AMOUNT = 16;

/** Measure words, before which 2 is 两. The exceptions name a rank, as 2年级 does, or are other words. */
export const MEASURE =
  "(?!年级|次方|分之)(?:[个位名人只条张本件台辆架艘家间座栋套双对份杯瓶碗盒包袋箱片块颗粒根支把头匹棵朵首篇部封句段页" +
  "种类项门场次遍趟回声步倍成岁天周年秒分点元角毛米克斤吨升里度磅瓦伏勺顿轮票晚碟盘串枚幅款组批百千万亿]" +
  "|小时|星期|公[里斤顷升分]|[厘毫微纳]米|毫[升克秒安]|[平立]方|[美欧日港韩澳加]元|英[镑里尺寸]|[摄华]氏度|[KMGT]B)";

const COUNTS = new RegExp(`^ ?[多余]?${MEASURE}`);
const STARTS_COUNTED_RANGE = new RegExp(String.raw`^[到至或]\d+ ?${MEASURE}`);

export const digitByDigit = (text: string): string => text.replace(/\d/g, (digit) => DIGITS.charAt(Number(digit)));

/** A number as it is said in counting, with no 两. */
export const plainNumber = (digits: string): string => chinese.encodeS(String(Number(digits)));

export const isCounted = (after: string): boolean => COUNTS.test(after);

function isYear(digits: string, { before, after }: Place): boolean {
  if (!/^\d{3,4}$/.test(digits) || !/^ ?(?:[到至和、]\d{4} ?)?(?:[学财]?年|赛季|[届款版])/.test(after)) return false;
  if (/公元前? ?$/.test(before)) return true;
  const isSpan = /^ ?年的?(?:历史|之久)/.test(after) || (digits.endsWith("00") && /^ ?年[前后]/.test(after));
  return !isSpan && !/(?:长达|距今|历时)约?$/.test(before) && /^(?:1\d|2[01])\d\d$/.test(digits);
}

function amount(digits: string, { before, after }: Place): string {
  const isRank = /第 ?(?:\d+[到至])?$|(?:星期|周|分之|[A-Za-z])$/.test(before);
  if (isRank) return chinese.encodeS(digits);
  if (digits === "2") return isCounted(after) || STARTS_COUNTED_RANGE.test(after) ? "两" : "二";
  return chinese.encodeS(digits).replace(/^二(?=[百千万亿])|(?<=[万亿零])二(?=千)/g, "两");
}

/** eSpeak NG's Mandarin drops zeros and decimal points: it reads 105 as 一百五, which means 150. */
export const SPELL_NUMBERS: Rule = [
  pattern`(?<whole>\d{1,3}(?:,\d{3}){1,6}(?!\d)|\d+)(?:\.(?<decimals>\d+))?`,
  ({ whole = "", decimals }, place) => {
    const digits = whole.replaceAll(",", "");
    const isAmount = isCounted(place.after) || digits.endsWith("00000");
    const isCode = whole === digits && digits.length >= LONG_NUMBER && !decimals && !isAmount;
    const isName = isCode || /^0\d/.test(digits) || digits.length > LONGEST_AMOUNT;
    if (decimals) return `${isName ? digitByDigit(digits) : chinese.encodeS(digits)}点${digitByDigit(decimals)}`;
    return isName || isYear(whole, place) ? digitByDigit(digits) : amount(digits, place);
  },
];
